import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: '../e2e',
  projects: [
    { name: 'tests', testMatch: '*.spec.ts' },
    { name: 'scripts', testMatch: '*.script.ts' },
  ],
  outputDir: '../test-results',
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  reporter: 'list',
});
