import { isDeepStrictEqual } from 'node:util';
import { Fault } from '#shared/failure.ts';
import type { ServerEntry } from '../config/entry.ts';
import type { ServerContext } from './context.ts';
import { Server } from './server.ts';

const essence = ({ definition, runOn }: ServerEntry) => [definition, runOn];

/** The servers that the workbench knows of, kept in step with their entries. */
export class ServerRegistry {
  private servers = new Map<string, Server>();
  private readonly leaving = new Set<Promise<void>>();

  constructor(private readonly context: ServerContext) {}

  get all(): Server[] {
    return [...this.servers.values()];
  }

  find(id: string): Server | undefined {
    return this.servers.get(id);
  }

  get(id: string): Server {
    const server = this.servers.get(id);
    if (!server) throw new Fault('configuration', 'This server is no longer configured.');
    return server;
  }

  /** Stops the servers that changed or may no longer run. Returns those of them that should start again. */
  update(entries: ServerEntry[]): Server[] {
    const previous = this.servers;
    const interrupted: Server[] = [];
    this.servers = new Map();
    for (const entry of entries) {
      const server = previous.get(entry.id) ?? new Server(entry, this.context);
      const hasChanged = !isDeepStrictEqual(essence(server.entry), essence(entry));
      const mayRun = () => !entry.isDisabled && !this.context.launcher.refusal(entry);
      // One that failed in dev mode is waiting for a fix.
      const isWanted = server.isUp || server.dev.isWatching;
      if (isWanted && hasChanged && mayRun()) interrupted.push(server);
      if (isWanted && (hasChanged || !mayRun())) void server.stop();
      server.redefine(entry, hasChanged);
      previous.delete(entry.id);
      this.servers.set(entry.id, server);
    }
    for (const server of previous.values()) {
      const removal: Promise<void> = server.remove().then(() => void this.leaving.delete(removal));
      this.leaving.add(removal);
    }
    this.context.services.publish({ serverOrder: [...this.servers.keys()] });
    return interrupted;
  }

  async stopAll(): Promise<void> {
    await Promise.all([...this.all.map((server) => server.stop()), ...this.leaving]);
  }
}
