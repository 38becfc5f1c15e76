import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ConfigProblem } from '#shared/config/definition.ts';
import { readEntry } from '#shared/config/entry.ts';
import { Fault, messageOf } from '#shared/failure.ts';
import { asObject } from '#shared/json.ts';
import type { ProvidedServer, ProviderContext, ServerProvider } from '#shared/provider.ts';
import { shortHash } from '../hash.ts';
import { expandHome } from '../paths.ts';
import { settlesWithin } from '../waiting.ts';
import { literalEntry, type ServerEntry } from './entry.ts';

const PROVIDE_DEADLINE_MS = 10_000;

interface Supply {
  entries: ServerEntry[];
  problems: ConfigProblem[];
}

function toEntry(file: string, provider: ServerProvider, server: ProvidedServer): ServerEntry {
  const name = server?.name;
  if (typeof name !== 'string' || name === '') throw new Error('A provided server needs a "name".');
  async function complete() {
    try {
      return readEntry(asObject((await provider.resolveServer?.(structuredClone(server))) ?? server));
    } catch (error) {
      throw new Fault('configuration', `The provider ${provider.label} did not resolve "${name}": ${messageOf(error)}`);
    }
  }
  const source = { kind: 'provider', label: provider.label ?? path.basename(file) } as const;
  const version = server.version === undefined ? undefined : String(server.version);
  return { ...literalEntry(shortHash(file, name), name, readEntry(asObject(server)), source), version, complete };
}

/** The servers that the modules in the "providers" setting supply. */
export class Providers {
  supply: Supply = { entries: [], problems: [] };
  private readonly listening = new Map<string, (() => void) | undefined>();
  /** Resolves once they have supplied their servers. */
  settled: Promise<void> = Promise.resolve();
  private latestRefresh = 0;
  private asked?: { signature: string; again(): Promise<void> };

  constructor(private readonly onSupplied: () => void) {}

  /** Asks the modules, unless they were last asked the same. */
  use(modules: string[], profileFolder: string, context: ProviderContext): void {
    const signature = JSON.stringify([modules, profileFolder, context]);
    if (signature === this.asked?.signature) return;
    this.asked = { signature, again: () => this.refresh(modules, profileFolder, context) };
    if (modules.length + this.latestRefresh > 0) this.settled = this.asked.again();
  }

  private async refresh(modules: string[], profileFolder: string, context: ProviderContext): Promise<void> {
    const refresh = ++this.latestRefresh;
    const files = modules.map((module) => path.resolve(profileFolder, expandHome(module)));
    for (const [file, stop] of this.listening) {
      if (files.includes(file)) continue;
      this.listening.delete(file);
      stop?.();
    }
    const supplies = await Promise.all(files.map((file) => this.ask(file, context)));
    if (refresh !== this.latestRefresh) return;
    this.supply = {
      entries: supplies.flatMap(({ entries }) => entries),
      problems: supplies.flatMap(({ problems }) => problems),
    };
    this.onSupplied();
  }

  private async ask(file: string, context: ProviderContext): Promise<Supply> {
    const supply: Supply = { entries: [], problems: [] };
    const report = (error: unknown, server: string | null) => {
      const message = `${file}: ${messageOf(error)}`;
      supply.problems.push({ code: 'provider-failed', level: 'error', server, path: [], message });
    };
    const providing = (async () => {
      const provider: ServerProvider | undefined = (await import(/* @vite-ignore */ pathToFileURL(file).href)).default;
      if (typeof provider?.provideServers !== 'function')
        throw new Error('Its default export has no provideServers function.');
      const onChange = () => void this.asked?.again();
      if (!this.listening.has(file)) this.listening.set(file, provider.onDidChangeServers?.(onChange));
      for (const server of await provider.provideServers(context)) {
        try {
          supply.entries.push(toEntry(file, provider, server));
        } catch (error) {
          report(error, server?.name ?? null);
        }
      }
    })().catch((error) => report(error, null));
    if (!(await settlesWithin(providing, PROVIDE_DEADLINE_MS))) report('It did not answer in time.', null);
    return supply;
  }
}
