declare module 'jsonc-parser/lib/esm/impl/scanner.js' {
  export const createScanner: typeof import('jsonc-parser').createScanner
}
