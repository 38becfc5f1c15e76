// `start`, `stop` and `restart`.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Fault, failureOf } from '#shared/failure.ts';
import { plural } from '#shared/format.ts';
import { CATALOG_KINDS, LIST_KINDS, LISTS } from '#shared/mcp.ts';
import { keeperNamed, keepersHere, reach, removeTraces } from '../../host/kept/keepers.ts';
import type { Server } from '../../host/servers/server.ts';
import { withOwnDescriptors } from '../../host/transports/descriptors.ts';
import { settlesWithin } from '../../host/waiting.ts';
import { command, type KeeperState } from '../command.ts';
import { EXIT, printResult, printWarning } from '../report.ts';
import type { Target, TargetOptions } from '../target.ts';
import { endKeeper, notKept, runInKeeper } from './client.ts';
import type { KeepOptions } from './kept.ts';

const IDLE_SECONDS = 3600;
const STOPPING_MS = 10_000;

export interface StartOptions extends KeepOptions {
  idle?: number;
}

const withServer = async () => (await import('../with-server.ts')).withServer;

async function startKeeper(name: string): Promise<void> {
  const args = [path.join(__dirname, 'cli.cjs'), '--keeper', name];
  const child = spawn(...withOwnDescriptors(process.execPath, args), {
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { ...process.env, ...(process.versions.electron && { ELECTRON_RUN_AS_NODE: '1' }) },
  });
  let said = '';
  child.stderr.on('data', (chunk) => (said += chunk));
  const isReady = await Promise.race([once(child.stdout, 'data').then(() => true), once(child, 'close')]);
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
  child.unref();
  if (isReady !== true) throw new Fault('workbench', `No process could be started to keep ${name}. ${said}`.trim());
}

async function printRunning(server: Server, lead: string, { json }: TargetOptions): Promise<number> {
  const { name } = server.entry;
  const { pid, protocolVersion } = (await server.start()).details;
  const kinds = server.offers('skills') ? CATALOG_KINDS : LIST_KINDS;
  const lists = await Promise.all(kinds.map((kind) => server.listed(kind).catch(() => [])));
  const counts = kinds.map((kind, index) => [kind, lists[index]?.length ?? 0] as const);
  const offers = counts.flatMap(([kind, count]) => (count > 0 ? plural(count, LISTS[kind].noun) : []));
  const watch = server.dev.watchedGlobs;
  if (server.dev.isWatchingNothing) printWarning(`No file matches ${watch.join(', ')} yet.`);
  const watching = watch.length > 0 ? `It restarts on a save of ${watch.join(', ')}.` : 'It does not restart on save.';
  await printResult(
    json
      ? `${JSON.stringify({ name, pid, protocolVersion, watch, ...Object.fromEntries(counts) })}\n`
      : `${lead}, with ${offers.join(', ') || 'empty lists'}. ${watching}\n`,
  );
  return EXIT.success;
}

async function keepHere(keeper: KeeperState, name: string, target: Target, options: StartOptions): Promise<number> {
  const [{ Kept }, run] = [await import('./kept.ts'), await withServer()];
  const definition = typeof target === 'string' ? undefined : target;
  const isNew = !keeper.kept;
  keeper.kept ??= new Kept(name, definition, options);
  const { kept } = keeper;
  const essence = ({ watch, config, profile, protocol }: KeepOptions) => [watch, config, profile, protocol];
  const isBare = !definition && essence(options).every((given) => given === undefined);
  if (!isBare && !isDeepStrictEqual([definition, essence(options)], [kept.definition, essence(kept.options)]))
    throw new Fault('configuration', `${name} is kept already, with another target or other options.`, {
      hint: `Run "mcp-workbench stop ${name}" first, or give this one another name.`,
    });
  if (isNew || options.idle !== undefined) keeper.idleMs = (options.idle ?? IDLE_SECONDS) * 1000 || Infinity;
  command().kept = kept;
  const lead = `${name} is kept${isNew ? '' : ' already'}`;
  const status = await run(name, { ...options, protocol: undefined }, (server) => printRunning(server, lead, options));
  // One that is watched waits for the save that mends it.
  const isWatched = kept.host.servers.all.some(({ dev }) => dev.isWatching);
  if (status !== EXIT.success && isWatched) command().terminal.say(`${name} is kept all the same. Save to try again.`);
  else if (status !== EXIT.success && isNew) await keeper.end();
  return status;
}

/** `args` is the whole command line, for the keeper to run. */
export async function start(name: string, target: Target, options: StartOptions, args: string[]): Promise<number> {
  if (name.trim() === '') throw new Fault('configuration', 'A kept server needs a name.');
  if (typeof target === 'string' && target !== name)
    throw new Fault('configuration', `A configured server is kept under its own name: start ${target}.`);
  const { keeper } = command();
  if (keeper)
    return keepHere(keeper, name, target, options).catch(async (error) => {
      if (!keeper.kept?.host.servers.all.some(({ isUp, dev }) => isUp || dev.isWatching)) await keeper.end();
      throw Fault.from(failureOf(error));
    });
  const known = await runInKeeper(name, args);
  if (known !== undefined) return known;
  await startKeeper(name);
  return (await runInKeeper(name, args)) ?? Promise.reject(notKept(name));
}

export async function restart(name: string, options: TargetOptions, args: string[]): Promise<number> {
  const { kept, keeper } = command();
  if (kept?.name !== name) return (keeper ? undefined : await runInKeeper(name, args)) ?? Promise.reject(notKept(name));
  const server = await kept.server(options);
  server.dev.catchUp();
  void server.restart();
  return (await withServer())(name, options, (running) => printRunning(running, `${name} runs anew`, options));
}

/** Says whether it was kept. */
async function stopKeeper(name: string): Promise<boolean> {
  const keeper = keeperNamed(name);
  const socket = keeper && (await reach(keeper));
  if (!keeper || !socket) return false;
  if (!(await settlesWithin(endKeeper(keeper, socket), STOPPING_MS))) await endKeeper(keeper, socket, 'SIGKILL');
  removeTraces(keeper);
  return true;
}

/** To stop what is not kept is no error, so that a script's clean-up can always do it. */
export async function stop(name: string, { json }: TargetOptions): Promise<number> {
  const { kept } = command();
  if (kept?.name === name) await kept.host.servers.stopAll();
  const stopped = kept?.name === name || (await stopKeeper(name));
  const others = keepersHere().map((keeper) => keeper.name);
  const said = stopped
    ? `${name} is stopped.`
    : `${name} is not kept for this folder.${others.length > 0 ? ` Kept: ${others.join(', ')}.` : ''}`;
  await printResult(`${json ? JSON.stringify({ name, stopped }) : said}\n`);
  return EXIT.success;
}
