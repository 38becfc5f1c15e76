import { isDeepStrictEqual } from 'node:util';
import { Fault } from '#shared/failure.ts';
import type { ServerEntry } from '../config/entry.ts';
import { Server, type ServerContext } from './server.ts';

/** The servers that the workbench knows of, kept in step with their entries. */
export class ServerRegistry {
  private servers = new Map<string, Server>();

  constructor(private readonly context: ServerContext) {}

  get all(): Server[] {
    return [...this.servers.values()];
  }

  get(id: string): Server {
    const server = this.servers.get(id);
    if (!server) throw new Fault('configuration', 'This server is no longer configured.');
    return server;
  }

  /** A server whose definition changed is stopped: it was trusted as it was, not as it is. */
  update(entries: ServerEntry[]): void {
    const previous = this.servers;
    const preferences = this.context.preferences.read();
    this.servers = new Map();
    for (const entry of entries) {
      const server = previous.get(entry.id) ?? new Server(entry, preferences[entry.id], this.context);
      if (!isDeepStrictEqual(server.entry.definition, entry.definition)) void server.stop();
      server.entry = entry;
      server.publish();
      previous.delete(entry.id);
      this.servers.set(entry.id, server);
    }
    for (const server of previous.values()) void server.remove();
    this.context.services.publish({ serverOrder: [...this.servers.keys()] });
  }

  async stopAll(): Promise<void> {
    await Promise.all(this.all.map((server) => server.stop()));
  }
}
