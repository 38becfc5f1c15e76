import { MASK } from '#shared/config/secrets.ts';
import type { Handlers } from '#shared/contract.ts';
import { Fault } from '#shared/failure.ts';
import { asObject, compactJson, isObject, stringifyJson, tryParseJson } from '#shared/json.ts';
import { loadIcon } from '../../host/servers/icons.ts';
import type { WindowContext } from './context.ts';
import { openDemo, reveal } from './opening.ts';

export function serverHandlers(context: WindowContext) {
  const { host } = context;
  const { servers, masker } = host;
  /** A file that was saved a moment ago may not have been noticed yet. */
  const current = (serverId: string) => {
    host.reload();
    return servers.get(serverId);
  };
  return {
    'servers.addDemo': () => openDemo(context),
    'servers.debug': ({ serverId }) => current(serverId).dev.debug(),
    'servers.setEnabled'({ serverId, enabled, inWorkspace }) {
      const workspace = host.configuration.workspace?.path ?? '';
      const { [workspace]: _, ...elsewhere } = host.preferences.of(serverId).enabledIn ?? {};
      host.preferences.change(
        serverId,
        inWorkspace ? { enabledIn: { ...elsewhere, [workspace]: enabled } } : { enabled, enabledIn: elsewhere },
      );
      host.reload();
    },
    'servers.setStartsOnOpen'({ serverId, startsOnOpen }) {
      host.preferences.change(serverId, { startsOnOpen });
      host.reload();
    },
    async 'servers.resetTrust'() {
      host.trust.reset();
      await Promise.all(
        servers.all.filter(({ entry }) => !host.launcher.isTrusted(entry)).map((server) => server.stop()),
      );
    },
    'servers.resetCachedLists'() {
      for (const server of servers.all) {
        for (const list of Object.values(server.catalog)) list.clear();
        if (server.status.state === 'running') server.reloadLists();
        server.publish();
      }
    },
    // A start that fails shows as the server's state.
    'servers.start'({ serverId }) {
      const server = current(serverId);
      void server.start();
      if (server.entry.definition.dev) reveal(context, server);
    },
    'servers.stop': ({ serverId }) => servers.get(serverId).stop(),
    'servers.restart': ({ serverId }) =>
      current(serverId)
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
      if (text.includes(MASK))
        throw new Fault(
          'arguments',
          `The text holds ${MASK}, which stands for a secret that was not stored. Type it again.`,
        );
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
