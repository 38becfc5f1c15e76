import { quoted } from '#shared/format.ts';
import { HOST_LABELS, HOST_NAMES, RUNNABLE_HOSTS } from '#shared/hosts.ts';
import { act, canStart } from '../host/state.ts';
import { type Commands, openPalette, type ServerCommand } from '../window/commands.tsx';
import { connectAs, labelOf } from './ConnectAs.tsx';
import { showHosts } from './store.ts';

export const HOST_COMMANDS = {
  showHosts: { run: ({ id }) => showHosts(id) },
  connectAs: {
    run: ({ id, name, client }) =>
      openPalette(
        `Connect to ${quoted(name)} as which host?`,
        [undefined, ...HOST_NAMES].map((host) => ({
          title: labelOf(host),
          detail: host === client.as ? 'chosen now' : undefined,
          run: () => connectAs(id, host),
        })),
      ),
  },
  runInRealHost: {
    applies: canStart,
    run({ id: serverId, name }) {
      openPalette(
        `Run ${quoted(name)} in which host? No tool is called.`,
        RUNNABLE_HOSTS.map((host) => ({
          title: HOST_LABELS[host],
          async run() {
            const { ifInstalled } = await import('./RealHost.tsx');
            await ifInstalled(host, () => {
              showHosts(serverId, { host });
              act('hosts.run', { serverId, host });
            });
          },
        })),
      );
    },
  },
} satisfies Commands<ServerCommand>;
