import { INSTALL_LINK } from '#shared/config/paste.ts';
import { Fault } from '#shared/failure.ts';
import { applyOptions } from '../../cli/target.ts';
import type { OpenRequest } from '../../cli/window-arguments.ts';
import { demoEntry, targetEntry } from '../../host/config/entry.ts';
import { describeFile } from '../../host/config/sources.ts';
import { addPasted } from '../../host/editing/adding.ts';
import type { WindowContext } from './context.ts';

const DEMO_KEY = 'demo';
const WORKSPACE_KEY = 'workspace';
const RECENT_KEY = 'recent-workspaces';
const RECENT_KEPT = 10;

export function reveal({ host, state }: WindowContext, serverId = ''): void {
  const { definition } = host.servers.find(serverId)?.entry ?? {};
  if (definition)
    state.publish({ reveal: { serverId, at: performance.now(), withOutput: definition.dev !== undefined } });
}

async function autostart(context: WindowContext): Promise<void> {
  const started = await context.host.servers.autostart();
  reveal(context, started.find(({ entry }) => entry.definition.dev)?.entry.id);
}

export function switchProfile(context: WindowContext, name: string): void {
  context.host.switchProfile(name);
  context.host.servers.reload();
  void autostart(context);
}

export function openWorkspace(context: WindowContext, location: string | null): void {
  const { host, store, state } = context;
  host.servers.openWorkspace(location);
  void context.saved.search();
  void context.evals.search();
  const opened = host.configuration.workspace?.path;
  const recentWorkspaces = [...new Set([opened ?? [], state.current.recentWorkspaces].flat())].slice(0, RECENT_KEPT);
  state.publish({ recentWorkspaces });
  void store.putValue(WORKSPACE_KEY, opened ?? '');
  void store.putValue(RECENT_KEY, JSON.stringify(recentWorkspaces));
  void autostart(context);
}

export function openDemo(context: WindowContext): void {
  const server = context.host.servers.addUnsaved(demoEntry());
  void context.store.putValue(DEMO_KEY, 'shown');
  void server.start();
  reveal(context, server.entry.id);
}

export function closeDemo({ store }: WindowContext): void {
  void store.putValue(DEMO_KEY, '');
}

/** Brings back the folder and the demo of the last launch. */
export async function restore(context: WindowContext, request: OpenRequest): Promise<void> {
  const { host, store, state } = context;
  const [demo, workspace, recent] = await Promise.all(
    [DEMO_KEY, WORKSPACE_KEY, RECENT_KEY].map((key) => store.remote.value(key)),
  );
  state.publish({ recentWorkspaces: JSON.parse(recent ?? '[]') });
  if (demo) host.servers.addUnsaved(demoEntry());
  try {
    if (request.folder || request.target) host.servers.reload();
    else openWorkspace(context, workspace || null);
  } catch {
    // The folder is gone.
    openWorkspace(context, null);
  }
}

/** Does what the command line of a launch asked for. */
export async function open(context: WindowContext, request: OpenRequest): Promise<void> {
  const { host } = context;
  const { folder, target, protocol, profile, config, trust, link } = request;
  if (link !== undefined) {
    // Anything else would be read as a command that the user had typed.
    if (!INSTALL_LINK.test(link)) throw new Fault('configuration', 'This link is not an install link.');
    return reveal(context, (await addPasted(host, link, 'user', 'An install link')).serverIds[0]);
  }
  applyOptions(host, request);
  if (config) host.configuration.given = { file: describeFile(config), isAlone: false };
  if (profile || config) host.servers.reload();
  if (folder) openWorkspace(context, folder);
  if (!target) return;
  if (typeof target === 'string') await host.servers.settled;
  const server = typeof target === 'string' ? host.servers.named(target) : host.servers.addUnsaved(targetEntry(target));
  server.givenProtocol = protocol;
  if (trust) host.trust.grantUntilQuit(host.launcher.asker(server.entry));
  void server.restart();
  reveal(context, server.entry.id);
}
