import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    include: ['test/{unit,e2e}/**/*.test.{ts,tsx}'],
    globalSetup: 'test/harness/announce.ts',
    setupFiles: 'test/harness/seed.ts',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 3,
  },
})
