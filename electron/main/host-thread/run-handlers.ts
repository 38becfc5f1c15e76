import { homedir } from 'node:os';
import QuickLRU from 'quick-lru';
import type { Handlers } from '#shared/contract.ts';
import { Fault } from '#shared/failure.ts';
import { DRAFT_PREFIX, type ItemRef, itemId } from '#shared/items.ts';
import { stringifyJson } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import { LIST_KINDS } from '#shared/mcp.ts';
import { switchRule } from '../../host/checks/project.ts';
import { callAsCode } from '../../host/runs/as-code.ts';
import { complete, requestToCompose, sendComposed } from '../../host/runs/composing.ts';
import { hiddenIn } from '../../host/runs/history.ts';
import { writeWhole } from '../../host/storage/writing.ts';
import { trafficKey } from '../../host/traffic/recorder.ts';
import { commandOutput } from '../../host/transports/command-output.ts';
import type { WindowContext } from './context.ts';
import { apart } from './work.ts';

const PART_LENGTH = 2 ** 20;

const draftKey = (item: ItemRef) => DRAFT_PREFIX + itemId(item);

/** Items, their runs and traffic, and what is built on runs. */
export function runHandlers({ host, store, drafts, saved, apps, desktop }: WindowContext) {
  const { servers, runs, secrets, configuration, services } = host;
  const { history } = runs;
  const { remote } = store;
  const beingRead = new QuickLRU<string, string>({ maxSize: 2 });
  /** The window shows one resource at a time. */
  let watching = new AbortController();
  return {
    'items.list': async ({ serverId, kind }) =>
      JSON.stringify(await servers.get(serverId).catalog[kind].summariesWithChanges()),
    async 'items.changes'({ serverId, kind, key }) {
      const versions = servers.get(serverId).catalog[kind].versionsOf(key);
      return hiddenIn(await apart((thread) => thread.compareTexts(...versions)), secrets);
    },
    'items.markAutomatic': ({ serverId, key }) => runs.markAutomatic(servers.get(serverId), key),
    async 'items.get'(ref) {
      const server = servers.find(ref.serverId);
      for (const kind of LIST_KINDS) void server?.catalog[kind].refreshIfStale();
      const [item, problems, draft, latestRunId] = await Promise.all([
        server?.catalog[ref.kind].find(ref.key),
        server?.catalog[ref.kind].problemsOf(ref.key),
        drafts.get(draftKey(ref)),
        remote.latestRunId(itemId(server?.secrets.hide(ref) ?? ref)),
      ]);
      server?.secrets.addSchema(item?.inputSchema);
      return { definition: item && stringifyJson(item), draft, latestRunId, problems };
    },
    'items.saveDraft': ({ draft, ...ref }) => drafts.put(draftKey(ref), draft, servers.find(ref.serverId)?.secrets),
    'items.complete': (typed) => complete(servers.get(typed.serverId), typed),
    'items.snippet'(call) {
      const server = servers.get(call.serverId);
      return callAsCode(server, host.launcher.resolve(server.entry).definition, call);
    },
    async 'items.commandOutput'({ commandLine }) {
      await services.prepareEnvironment?.(undefined);
      return commandOutput(commandLine, { cwd: configuration.projectOf({}) ?? homedir() });
    },
    'resources.watch'({ resource }) {
      watching.abort();
      watching = new AbortController();
      const { running, watches } = (resource && servers.get(resource.serverId)) ?? {};
      return (resource && running && watches?.watch(running, resource.uri, watching.signal)) ?? false;
    },
    async 'resources.subscribe'({ serverId, uri, isOn }) {
      const server = servers.get(serverId);
      return isOn ? server.watches.subscribe(await server.start(), uri) : server.watches.unsubscribe(uri);
    },
    'resources.markRead': ({ serverId, uri }) => servers.find(serverId)?.watches.markRead(uri),
    async 'sources.locate'({ serverId = '', files }) {
      const { locateSource } = await import('../../host/editing/source-files.ts');
      return Promise.all(files.map((file) => locateSource(file, servers.find(serverId))));
    },
    async 'sources.open'(place) {
      await services.prepareEnvironment?.(undefined);
      await (await import('../../host/editing/source-files.ts')).openInEditor(place, configuration.settings.editor);
    },
    'schemas.check': ({ schema, value }) => services.checkSchema(schema, value),
    'servers.send': ({ serverId, text }) => sendComposed(runs, servers.get(serverId), text),
    'servers.nextRequest': ({ serverId, from }) => requestToCompose(servers.get(serverId), from),

    async 'runs.start'({ serverId, force, isAutomatic, ...call }) {
      const by = isAutomatic ? 'restart on save' : force ? 'person, sending anyway' : 'person';
      const started = await runs.start({ ...call, by, server: servers.get(serverId) });
      return 'issues' in started ? started : { arguments: started.arguments, runId: started.runId };
    },
    'runs.cancel': ({ id }) => runs.cancel(id),
    'runs.get': ({ id, isExact }) => (isExact ? history.exact(id) : remote.run(id)),
    async 'runs.response'({ id, from = 0, isExact = false }) {
      const key = `${id} ${isExact}`;
      const whole = beingRead.get(key) ?? (await (isExact ? history.exactResponse(id) : history.response(id)));
      if (whole === undefined) return undefined;
      const next = from + PART_LENGTH < whole.length ? from + PART_LENGTH : undefined;
      if (next) beingRead.set(key, whole);
      else beingRead.delete(key);
      return { part: whole.slice(from, next), next };
    },
    async 'runs.save'({ id }) {
      const file = await desktop.pickSavePath('response.json');
      if (file) await writeWhole(file, (await history.response(id)) ?? '');
    },
    async 'runs.compare'({ id, otherId }) {
      const olderId = otherId ?? (await remote.runPosition(id))?.olderId;
      if (olderId === undefined) return undefined;
      return history.compare(olderId, id, (...both) => apart((thread) => thread.compareResponses(...both)));
    },
    'runs.latencies': ({ serverId }) => remote.latencies(serverId),
    'runs.position': ({ id }) => remote.runPosition(id),
    'runs.page': ({ offset, limit }) => remote.runPage(offset, limit),
    async 'runs.clear'() {
      await remote.clearRuns();
      history.forget();
    },

    'traffic.page': ({ filter, offset, limit }) => remote.trafficPage(filter, offset, limit),
    async 'traffic.get'({ id, isExact }) {
      const [entry, original] = [await remote.trafficEntry(id), secrets.originals.get(trafficKey(id))];
      if (!entry) return undefined;
      const body = (isExact && original) || entry.body;
      const canReveal = original !== undefined;
      return {
        ...entry,
        canReveal,
        body: entry.size > LIMITS.drawnBytes ? body.slice(0, LIMITS.drawnBytes / 16) : body,
      };
    },
    async 'traffic.clear'() {
      await store.written();
      await remote.clearTraffic();
      secrets.originals.clear(trafficKey(''));
    },

    async 'checks.report'({ serverId }) {
      const server = servers.get(serverId);
      return (await import('../../host/checks/reports.ts')).reportOn(server, configuration.projectOf(server.entry));
    },
    'checks.switch'({ serverId, code, isOn }) {
      const folder = configuration.projectOf(servers.get(serverId).entry);
      if (!folder) throw new Fault('configuration', 'Rules are switched off for a project, and no folder is open.');
      switchRule(folder, code, isOn);
      servers.reload();
    },

    'saved.plan': (wanted) => saved.plan(wanted),
    'saved.create': (wanted) => saved.save(wanted),
    'saved.scan': () => saved.search(),
    'saved.summary': ({ file }) => saved.summary(file),
    'saved.said': ({ file, step }) => saved.said(file, step, remote.trafficPage),
    'saved.edit': ({ file, edit }) => saved.edit(file, edit),
    'saved.rename': ({ file }) => saved.rename(file),
    'saved.run': ({ files }) => saved.run(files),
    'saved.cancel': () => saved.cancel(),
    'saved.accept': ({ file, step }) => saved.accept(file, step),
    'saved.ignore': ({ file, step, pointer, isIgnored }) => saved.ignore(file, step, pointer, isIgnored),
    'saved.delete': ({ file }) => saved.delete(file),
    'saved.picture': ({ file, path }) => saved.picture(file, path),
    'saved.acceptPicture': ({ file, path }) => saved.acceptPictures(file, (picture) => picture.file === path),
    'saved.states': ({ serverId, key }) => saved.states(servers.get(serverId), key),
    'saved.keepState': ({ serverId, key, name, shown }) => saved.keepState(servers.get(serverId), key, name, shown),
    'apps.watch': ({ id }) => desktop.watchApp(id),
    'apps.deeds': ({ id }) => apps.deedsOf(id),
  } satisfies Partial<Handlers>;
}
