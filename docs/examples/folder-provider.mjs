// Offers each script in the "servers" folder beside this file as a server.

import { mkdirSync, readdirSync, watch } from 'node:fs';
import path from 'node:path';

const folder = path.join(import.meta.dirname, 'servers');
mkdirSync(folder, { recursive: true });

/** @type {import('../../shared/provider.ts').ServerProvider} */
export default {
  label: 'Scripts',

  provideServers: () =>
    readdirSync(folder)
      .filter((file) => file.endsWith('.mjs'))
      .map((file) => ({ name: path.parse(file).name, command: 'node', args: [path.join(folder, file)] })),

  // The place to fetch a token or to build the server.
  resolveServer: (server) => ({ ...server, env: { MODE: 'provided' } }),

  onDidChangeServers(listener) {
    const watcher = watch(folder, listener);
    return () => watcher.close();
  },
};
