import type { Definition } from '#shared/config/definition.ts';
import type { OpenRequest } from '../../cli/window-arguments.ts';
import { demoEntry, targetEntry } from '../../host/config/entry.ts';
import type { Server } from '../../host/servers/server.ts';
import type { WindowContext } from './context.ts';

const DEMO_KEY = 'demo';
const WORKSPACE_KEY = 'workspace';

export function reveal({ state }: WindowContext, server: Server): void {
  state.publish({ reveal: { serverId: server.entry.id, at: Date.now() } });
}

export function openWorkspace({ host, store }: WindowContext, location: string | null): void {
  host.openWorkspace(location);
  void store.putValue(WORKSPACE_KEY, host.configuration.workspace?.path ?? '');
}

export function openDemo(context: WindowContext): void {
  const server = context.host.addUnsaved(demoEntry());
  void context.store.putValue(DEMO_KEY, 'shown');
  void server.start();
  reveal(context, server);
}

export function closeDemo({ store }: WindowContext): void {
  void store.putValue(DEMO_KEY, '');
}

/** Brings back the folder and the demo of the last launch, stopped. */
export async function restore(context: WindowContext, request: OpenRequest): Promise<void> {
  const { host, store } = context;
  const [demo, workspace] = await Promise.all([store.remote.value(DEMO_KEY), store.remote.value(WORKSPACE_KEY)]);
  if (demo) host.addUnsaved(demoEntry());
  try {
    host.openWorkspace((!request.folder && !request.target && workspace) || null);
  } catch {
    // The folder is gone.
    openWorkspace(context, null);
  }
}

function findTarget({ host }: WindowContext, target: Definition | string): Server {
  return typeof target === 'string' ? host.serverNamed(target) : host.addUnsaved(targetEntry(target));
}

/** Does what the command line of a launch asked for. */
export function open(context: WindowContext, { folder, target, protocol }: OpenRequest): void {
  if (folder) openWorkspace(context, folder);
  if (!target) return;
  const server = findTarget(context, target);
  if (protocol) server.protocol = protocol;
  void server.restart();
  reveal(context, server);
}
