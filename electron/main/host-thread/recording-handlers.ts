import { CHAT_TRAFFIC_ID } from '#shared/chat.ts';
import type { Handlers } from '#shared/contract.ts';
import type { WindowContext } from './context.ts';

const NAMES_KEY = 'imported-servers';

export async function restoreImportedNames({ store, state }: WindowContext): Promise<void> {
  state.publish({ importedServers: JSON.parse((await store.value(NAMES_KEY)) ?? '{}') });
}

export function recordingHandlers({ host, store, state, desktop }: WindowContext) {
  const loading = () => import('../../host/recordings/exports.ts');
  return {
    async 'traffic.export'({ filter }) {
      const file = await desktop.pickSavePath(`${filter.runId === undefined ? 'traffic' : 'run'}.mcp.jsonl`);
      if (!file) return;
      const [{ exportTraffic }] = await Promise.all([loading(), store.written()]);
      await exportTraffic(file, filter, {
        names: {
          [CHAT_TRAFFIC_ID]: 'Chat',
          ...state.current.importedServers,
          ...Object.fromEntries(host.servers.all.map(({ entry }) => [entry.id, entry.name])),
        },
        selection: store.remote.trafficSelection,
        lines: store.remote.trafficEntries,
        run: store.remote.run,
        response: (id) => host.runs.history.response(id),
        hide: (recorded) => host.secrets.hide(recorded),
      });
    },
    async 'traffic.import'() {
      const file = await desktop.pickPath(['jsonl']);
      if (!file) return undefined;
      const { names, problem } = await (await loading()).importTraffic(file, store);
      const importedServers = { ...state.current.importedServers, ...names };
      state.publish({ importedServers });
      await store.putValue(NAMES_KEY, JSON.stringify(importedServers));
      if (problem) host.notify('import', { side: 'configuration', message: problem });
      const [serverId, other] = Object.keys(names);
      return other ? {} : { serverId };
    },
  } satisfies Partial<Handlers>;
}
