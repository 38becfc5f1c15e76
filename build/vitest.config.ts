import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: resolve(import.meta.dirname, '..'),
    include: ['{shared,electron,renderer}/**/*.test.ts'],
    setupFiles: ['build/seed-properties.ts'],
    testTimeout: 20_000,
  },
});
