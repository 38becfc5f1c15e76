import { setValue } from '#shared/config/edit.ts';
import type { Handlers } from '#shared/contract.ts';
import { asObject, compactJson, isObject, stringifyJson, tryParseJson } from '#shared/json.ts';
import { addServers } from '../../host/config/adding.ts';
import { editJsoncFile } from '../../host/config/settings.ts';
import { loadIcon } from '../../host/servers/icons.ts';
import type { WindowContext } from './context.ts';
import { closeDemo, openDemo, reveal } from './opening.ts';

export function serverHandlers(context: WindowContext) {
  const { host } = context;
  const { servers, masker } = host;
  return {
    async 'servers.add'({ text }) {
      const added = await addServers(host, text);
      for (const id of added.serverIds.slice(0, 1)) reveal(context, servers.get(id));
      return added;
    },
    'servers.addDemo': () => openDemo(context),
    'servers.remove'({ serverId }) {
      const { source, path } = servers.get(serverId).entry;
      if (source.kind === 'demo') closeDemo(context);
      if (!source.path || !path) return host.removeUnsaved(serverId);
      editJsoncFile(source.path, (text) => setValue(text, path, undefined));
      host.reload();
    },
    // A start that fails shows as the server's state.
    'servers.start': ({ serverId }) => void servers.get(serverId).start(),
    'servers.stop': ({ serverId }) => servers.get(serverId).stop(),
    'servers.restart': ({ serverId }) =>
      servers
        .get(serverId)
        .restart()
        .then(
          () => ({ started: true }),
          () => ({ started: false }),
        ),
    async 'servers.reloadLists'({ serverId }) {
      const server = servers.get(serverId);
      if (server.status.state === 'running') server.reloadLists();
      else void server.start();
    },
    'servers.setProtocol': ({ serverId, protocol }) => servers.get(serverId).setProtocol(protocol),
    async 'servers.send'({ serverId, text }) {
      const { wire } = await servers.get(serverId).start();
      masker.addArguments(text);
      const started = performance.now();
      const reply = await wire.sendVerbatim(tryParseJson(text) === undefined ? text : compactJson(text));
      return { response: reply && masker.mask(reply.text), durationMs: performance.now() - started };
    },
    /** A request to start from in the composer: an earlier one or a plain one, with an id that is free. */
    'servers.nextRequest'({ serverId, from }) {
      const wire = servers.get(serverId).connection?.wire;
      const id = `manual-${wire?.nextId() ?? 1}`;
      if (from === undefined) {
        return stringifyJson({ jsonrpc: '2.0', id, method: 'tools/list', params: { _meta: wire?.envelope } }, 2);
      }
      const message = tryParseJson(from);
      if (!isObject(message)) return from;
      return stringifyJson('id' in message && 'method' in message ? { ...message, id } : message, 2);
    },
    async 'icons.get'({ serverId, item }) {
      const { connection, catalog } = servers.get(serverId);
      const owner = item ? await catalog[item.kind].find(item.key) : connection?.info;
      return loadIcon(asObject(owner).icons, connection?.launch.definition);
    },
  } satisfies Partial<Handlers>;
}
