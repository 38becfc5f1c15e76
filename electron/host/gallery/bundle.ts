import { once } from 'node:events';
import fs from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import type { NamedDefinition } from '#shared/config/definition.ts';
import { readConfig } from '#shared/config/file.ts';
import type { InstallOption } from '#shared/config/manifest.ts';
import { Fault, messageOf } from '#shared/failure.ts';
import { LIMITS } from '#shared/limits.ts';
import { isOpenable } from '#shared/links.ts';
import { readTextFile } from '../storage/text-file.ts';
import { download, type Network, networkFault } from '../transports/network.ts';

const DEADLINE_MS = 10 * 60_000;
const UNPACKER = path.join(__dirname, 'unpack-thread.cjs');

function readLaunch(root: string, name: string): NamedDefinition {
  const file = path.join(root, 'manifest.json');
  const surroundings = { file, root, home: homedir(), platform: process.platform };
  const { servers: [server] = [], problems } = readConfig(readTextFile(file) ?? '', 'mcpb', surroundings);
  if (!server) throw new Error(problems[0]?.message.replace(/\.$/, '') ?? 'it has no manifest.json');
  return { ...server, name };
}

/** Downloads, checks and unpacks an `mcpb` bundle, and reads how to launch it. Nothing in it is run. */
export async function fetchBundle(
  network: Network,
  { url, sha256 }: NonNullable<InstallOption['bundle']>,
  name: string,
  dataFolder: string,
) {
  if (!isOpenable(url)) throw new Fault('configuration', 'A bundle is downloaded over https only.');
  if (!sha256)
    throw new Fault(
      'configuration',
      'The entry gives no fileSha256 for its bundle, so the download cannot be checked.',
    );
  const archive = await download(network, new URL(url), LIMITS.bundleBytes, DEADLINE_MS).catch((error) => {
    throw error instanceof Fault ? error : networkFault(error, { url: new URL(url) });
  });
  const digest = Buffer.from(await crypto.subtle.digest('SHA-256', archive)).toString('hex');
  if (digest !== sha256.toLowerCase())
    throw new Fault('network', `The bundle does not match its fileSha256: it has ${digest}.`);
  const folder = path.join(dataFolder, 'bundles', digest.slice(0, 16));
  try {
    await once(new Worker(UNPACKER, { workerData: { archive, folder } }), 'exit');
    return readLaunch(folder, name);
  } catch (error) {
    await fs.rm(folder, { recursive: true, force: true });
    throw new Fault('configuration', `The bundle cannot be used: ${messageOf(error)}.`);
  }
}
