import { resolve } from 'node:path';
import react from '@vitejs/plugin-react';
import { defineConfig } from 'electron-vite';
import { normalizePath } from 'vite';
import { chunkedByStart } from './chunks.ts';

const root = resolve(import.meta.dirname, '..');
const source = (path: string) => normalizePath(resolve(root, path));

// CommonJS loads faster than ES modules on Node 20, and a sandboxed preload accepts nothing else.
const commonJs = { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' } as const;

const license = { fileName: 'third-party-notices.md' };

export default defineConfig({
  main: {
    resolve: { mainFields: ['module', 'main'] },
    build: {
      outDir: source('out/main'),
      target: 'node20.19',
      minify: true,
      license,
      rolldownOptions: {
        input: {
          index: source('electron/main/index.ts'),
          'host-thread': source('electron/main/host-thread/index.ts'),
          'store-thread': source('electron/main/store-thread/index.ts'),
          'work-thread': source('electron/main/work-thread.ts'),
          cli: source('electron/cli/index.ts'),
          sandbox: source('electron/host/launch/sandbox-main.ts'),
          'unpack-thread': source('electron/host/gallery/unpack-thread.ts'),
          demo: source('electron/demo/index.ts'),
        },
        external: ['node:sqlite'],
        output: {
          ...commonJs,
          codeSplitting: chunkedByStart(
            {
              main: source('electron/main/index.ts'),
              kept: source('electron/cli/kept/shortcut.ts'),
              program: source('electron/cli/program.ts'),
              call: source('electron/cli/commands.ts'),
              host: source('electron/main/host-thread/index.ts'),
            },
            ['electron/main/store-thread/store.ts', 'electron/main/work-thread.ts', 'electron/demo/index.ts'].map(
              source,
            ),
          ),
        },
      },
    },
  },
  preload: {
    build: {
      outDir: source('out/preload'),
      rolldownOptions: {
        input: { index: source('electron/preload/index.ts'), recorder: source('renderer/apps/recorder/index.ts') },
        output: commonJs,
      },
    },
  },
  renderer: {
    root: source('renderer'),
    plugins: [react()],
    build: {
      outDir: source('out/renderer'),
      minify: true,
      license,
      chunkSizeWarningLimit: 5000,
      rolldownOptions: {
        input: { index: source('renderer/index.html'), player: source('renderer/player.html') },
        output: {
          codeSplitting: chunkedByStart({
            window: source('renderer/main.tsx'),
            player: source('renderer/apps/player.ts'),
          }),
        },
      },
    },
  },
});
