import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    globalSetup: 'test/harness/announce.ts',
    maxWorkers: 3,
    projects: [
      // What an end-to-end test changes lies in its sandbox, so one worker can run file after file.
      { name: 'e2e', isolate: false },
      { name: 'unit', isolate: true },
    ].map(({ name, isolate }) => ({
      test: {
        name,
        isolate,
        include: [`test/${name}/**/*.test.{ts,tsx}`],
        setupFiles: 'test/harness/seed.ts',
        testTimeout: 120_000,
        hookTimeout: 120_000,
      },
    })),
  },
})
