// A test, or another host's handshake, must not touch a kept server's state. It starts a process of its own.

import { keptEntry } from '../../host/config/entry.ts';
import type { Host } from '../../host/host.ts';
import { keepersHere } from '../../host/kept/keepers.ts';
import { command } from '../command.ts';
import type { TargetOptions } from '../target.ts';
import { withKeeper } from './client.ts';
import type { KeptFacts } from './kept.ts';

async function keptHere(): Promise<KeptFacts[]> {
  const own = command().kept?.facts();
  const others = keepersHere().filter(({ name }) => name !== own?.name);
  const described = await Promise.all(others.map((keeper) => withKeeper(keeper, ({ describe }) => describe())));
  return [own, ...described].filter((facts) => facts !== undefined);
}

/** Lets a command's own host find the servers that are kept for this folder. Returns them. */
export async function addKeptServers(host: Host, { config }: TargetOptions): Promise<KeptFacts[]> {
  const kept = (await keptHere()).filter((facts) => (config ?? facts.config) === facts.config);
  for (const { name, definition, environment, input, trusted, watch } of kept) {
    for (const [id, value] of input) host.answers.given[id] ??= value;
    if (trusted) host.trust.grantUntilQuit(trusted);
    if (!definition) continue;
    const entry = keptEntry(name, definition);
    // What was set for `start` alone, such as a key.
    const missing = Object.entries(environment).filter(([variable]) => !(variable in process.env));
    const env = Object.fromEntries(missing.map(([variable, value = '']) => [variable, value]));
    entry.definition = { ...definition, ...(definition.transport === 'stdio' && { env }), dev: watch && { watch } };
    host.servers.addUnsaved(entry);
  }
  return kept;
}
