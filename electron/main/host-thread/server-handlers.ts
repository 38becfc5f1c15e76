import type { Handlers } from '#shared/contract.ts';
import { asObject } from '#shared/json.ts';
import { addPasted, addServer, addServers } from '../../host/editing/adding.ts';
import { copyOf } from '../../host/editing/copying.ts';
import { allowInSandbox, moveSecrets, removeServer, saveFields } from '../../host/editing/editing.ts';
import { definitionOf, readFields } from '../../host/editing/fields.ts';
import { readRemoteServers } from '../../host/editing/remote-file.ts';
import { Gallery } from '../../host/gallery/gallery.ts';
import { allowAccount, claimsOf, refreshAccount, signOut } from '../../host/servers/account-actions.ts';
import { loadIcon } from '../../host/servers/icons.ts';
import type { WindowContext } from './context.ts';
import { closeDemo, openDemo, reveal } from './startup.ts';

/** Servers, their entries and their sign-ins. A start that fails shows as the server's state. */
export function serverHandlers(context: WindowContext) {
  const { host, saved, taps } = context;
  const { servers, configuration, accounts } = host;
  const gallery = new Gallery(host.network);
  const entryOf = (serverId: string) => servers.get(serverId).entry;
  const traceOf = (serverId: string) => servers.get(serverId).signIn.trace();
  const show = ([serverId]: string[]) => reveal(context, serverId);
  return {
    'servers.start'({ serverId }) {
      void servers.toStart(serverId).start();
      if (entryOf(serverId).definition.dev) show([serverId]);
    },
    'servers.stop': ({ serverId }) => servers.get(serverId).stop(),
    'servers.restart': ({ serverId }) =>
      servers
        .toStart(serverId)
        .restart()
        .then(
          () => ({ started: true }),
          () => ({ started: false }),
        ),
    'servers.debug': ({ serverId }) => servers.toStart(serverId).dev.debug(),
    'servers.reloadLists'({ serverId }) {
      const server = servers.get(serverId);
      if (server.running) server.reloadLists();
      else void server.start();
    },
    'servers.setEnabled': ({ serverId, enabled, inWorkspace }) => servers.setEnabled(serverId, enabled, inWorkspace),
    'servers.setStartsOnOpen'({ serverId, startsOnOpen }) {
      host.preferences.change(serverId, { startsOnOpen });
      servers.reload();
    },
    'servers.setClient': ({ serverId, client }) => servers.get(serverId).setClient(client),
    'servers.setProtocol': ({ serverId, protocol }) => servers.get(serverId).setProtocol(protocol),
    'servers.resetTrust': () => servers.resetTrust(),
    'servers.resetCachedLists': () => servers.resetCachedLists(),
    async 'icons.get'({ serverId, item }) {
      const { connection, catalog } = servers.get(serverId);
      const owner = item ? await catalog[item.kind].find(item.key) : connection?.info;
      return loadIcon(asObject(owner).icons, connection?.launch.definition, host.network);
    },

    'servers.addDemo': () => openDemo(context),
    async 'servers.add'({ text, destination }) {
      const added = await addPasted(host, text, destination);
      show(added.serverIds);
      return added;
    },
    async 'servers.create'({ name, fields, runOn, destination }) {
      const { format } = configuration.fileFor(destination);
      const server = { name, definition: definitionOf(fields), inputs: [], format };
      show([await addServer(host, { server, runOn, destination })]);
    },
    async 'servers.copyToUser'({ serverId }) {
      const server = entryOf(serverId);
      show(await addServers(host, [{ server, destination: 'user', origin: server.source.label }]));
    },
    async 'servers.importRemote'({ target }) {
      const common = { destination: 'user', origin: `VS Code on ${target}`, runOn: { kind: 'ssh', target } } as const;
      const additions = (await readRemoteServers(target)).map((server) => ({ ...common, server }));
      show(await addServers(host, additions));
    },
    'gallery.search': ({ search, cursor }) => gallery.search(configuration.settings.galleryUrl, search, cursor),
    'gallery.install': async (choice) =>
      show([await addServer(host, await gallery.additionOf(choice, host.services.dataFolder))]),

    'servers.fields': ({ serverId }) => readFields(entryOf(serverId)),
    async 'servers.edit'({ serverId, ...edit }) {
      const before = entryOf(serverId);
      await saveFields(host, serverId, edit);
      if (edit.name !== before.name) for (const tests of [saved, context.evals]) tests.renameServer(before, edit.name);
      show([serverId]);
    },
    'servers.moveSecrets': ({ serverId }) => moveSecrets(host, serverId),
    async 'servers.allow'({ serverId, kind, allowance }) {
      await allowInSandbox(host, serverId, kind, allowance);
      void servers.get(serverId).start();
    },
    'servers.convert': ({ serverId, format, isTapped }) => copyOf(entryOf(serverId), format, isTapped),
    'servers.remove'({ serverId }) {
      if (entryOf(serverId).source.kind === 'demo') closeDemo(context);
      taps.forget(serverId);
      return removeServer(host, serverId);
    },

    'signIn.begin'({ serverId, ...how }) {
      const server = servers.get(serverId);
      server.signIn.begin(server, how).catch(() => {});
    },
    'signIn.advance': async ({ serverId, isStepwise }) => (await traceOf(serverId)).advance(isStepwise),
    'signIn.cancel': ({ serverId }) => servers.get(serverId).signIn.cancel(),
    'signIn.registerAnew': async ({ serverId }) => (await traceOf(serverId)).registerAnew?.(),
    async 'signIn.acceptFlaws'({ serverId, shown }) {
      const server = servers.get(serverId);
      await server.signIn.acceptFlaws(shown);
      server.signIn.begin(server).catch(() => {});
    },
    'signIn.acceptedFlaws': ({ serverId }) => servers.get(serverId).signIn.flaws.accepted(),
    'signIn.withdrawFlaws': ({ serverId }) => servers.get(serverId).signIn.withdrawFlaws(),
    'accounts.reload': () => accounts.publish(),
    async 'accounts.signOut'({ id }) {
      const failure = await signOut(host, id);
      if (failure) host.notify('sign-out', failure);
    },
    'accounts.refresh': ({ id }) => refreshAccount(host, id),
    'accounts.expire': ({ id }) => accounts.change(id, () => ({ expiresAt: Date.now() })),
    'accounts.claims': ({ id }) => claimsOf(host, id),
    'accounts.allow': ({ id, serverId, isAllowed }) => allowAccount(host, id, serverId, isAllowed),
    'registrations.remove': async ({ id }) => void (await accounts.registrations.delete(id)),
  } satisfies Partial<Handlers>;
}
