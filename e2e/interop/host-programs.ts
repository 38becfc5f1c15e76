// Other hosts' programs. Tests run only these copies, cut off from the network and from the user's settings.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import which from 'which';
import type { RunnableHost } from '#shared/hosts.ts';
import type { Way } from '../../electron/host/real-hosts/programs.ts';
import { bundle } from '../support/bundle.ts';
import { ROOT } from '../support/processes.ts';
import { test } from '../support/test.ts';
import { cached, fromCondaForge, needsPrograms, output } from './setup.ts';

export const HOST_PACKAGES: Record<RunnableHost, { name: string; version: string; program: string }> = {
  'claude-code': { name: '@anthropic-ai/claude-code', version: '2.1.358', program: 'claude' },
  codex: { name: '@openai/codex', version: '0.177.4', program: 'codex' },
  'gemini-cli': { name: '@google/gemini-cli', version: '0.72.0', program: 'gemini' },
  opencode: { name: 'opencode-ai', version: '1.19.5', program: 'opencode' },
};

/** Linked one by one, since a system folder may hold a host of the user's own. */
const SYSTEM_PROGRAMS = ['sh', 'bash', 'env', 'ps', 'uname', 'ip'];

/** Returns the one folder to have on PATH: the four hosts, Node 24 and a few of the system's programs. */
export async function installHostPrograms() {
  test.skip(process.platform !== 'linux', 'needs Linux, for its network namespaces');
  needsPrograms('unshare', ...SYSTEM_PROGRAMS);
  const node = await fromCondaForge('node-24', ['nodejs=24']);
  const hosts = Object.values(HOST_PACKAGES);
  const folder = await cached('host-programs', [hosts, SYSTEM_PROGRAMS], (into) => {
    const env = { ...process.env, PATH: [node, process.env.PATH].join(path.delimiter) };
    const packages = hosts.map(({ name, version }) => `${name}@${version}`);
    output('npm', ['install', '--ignore-scripts', '--no-audit', '--prefix', into, ...packages], { env });
    const programs = [
      path.join(node, 'node'),
      ...hosts.map(({ program }) => path.join(into, 'node_modules/.bin', program)),
      ...SYSTEM_PROGRAMS.map((program) => which.sync(program)),
    ];
    fs.mkdirSync(path.join(into, 'bin'));
    for (const program of programs) fs.symlinkSync(program, path.join(into, 'bin', path.basename(program)));
    // Their install scripts put the native programs in place, and may try them.
    const rebuilding = [
      path.join(node, 'npm'),
      'rebuild',
      '--offline',
      '--prefix',
      into,
      ...hosts.map(({ name }) => name),
    ];
    return runIsolated(path.join(into, 'bin'), rebuilding).then(({ status, stderr }) => {
      if (status !== 0) throw new Error(`npm rebuild failed: ${stderr}`);
    });
  });
  return path.join(folder, 'bin');
}

/**
 * Runs a command where the only network is its own loopback, with a fresh home and no variables but `env`.
 * `programs` is its whole PATH. A server that it reaches over HTTP must be started inside too.
 */
export async function runIsolated(programs: string, command: string[], { env = {}, cwd = '', input = '' } = {}) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'isolated-')));
  const TMPDIR = path.join(home, 'tmp');
  fs.mkdirSync(TMPDIR);
  const namespaces = process.getuid() === 0 ? ['--net'] : ['--net', '--map-root-user'];
  const child = spawn(
    which.sync('unshare'),
    [...namespaces, 'sh', '-ec', 'ip link set lo up; exec "$@"', 'sh', ...command],
    {
      cwd: cwd || home,
      env: { PATH: programs, HOME: home, TMPDIR, LANG: 'C.UTF-8', ...env },
    },
  );
  child.stdin.on('error', () => {}).end(input);
  try {
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    return { status, stdout, stderr, leftInTemp: fs.readdirSync(TMPDIR) };
  } finally {
    fs.rmSync(home, { recursive: true, force: true });
  }
}

export interface RealJob {
  host: RunnableHost;
  /** The server's name, "srv" by default. */
  name?: string;
  /** An entry of mcp.json. An HTTP server needs a `launch`, so that it runs inside the isolation. */
  server: object;
  calls?: { name: string; arguments?: object }[];
}

const DRIVER_FOLDER = path.join(ROOT, 'out/interop');
const builds: Record<string, Promise<unknown>> = {};

async function drive(programs: string, driver: string, job: { host: RunnableHost }) {
  const [ssr, outDir] = [path.join(import.meta.dirname, `${driver}.ts`), path.join(DRIVER_FOLDER, driver)];
  builds[driver] ??= bundle({ build: { ssr, outDir } });
  await builds[driver];
  const command = ['node', path.join(outDir, `${driver}.js`)];
  const { status, stdout, stderr, leftInTemp } = await runIsolated(programs, command, { input: JSON.stringify(job) });
  if (status !== 0) throw new Error(`The run in ${job.host} failed: ${stderr}`);
  return { printed: JSON.parse(stdout), leftInTemp };
}

/** Returns what `compareWithFacts` does, or a `failure`, with the `observation` and the `traffic`. */
export async function askRealHost(programs: string, job: RealJob) {
  const { printed, leftInTemp } = await drive(programs, 'in-real-hosts', job);
  return { ...printed, leftInTemp };
}

export interface Conversation {
  host: RunnableHost;
  way: Way;
  /** `look` has the words to search by, in a host that holds tools back. `waitFor` gives a new tool time to come. */
  steps: (
    | { look: string[] }
    | { waitFor: string }
    | { call: string; arguments?: object }
    | { save: string; text: string }
  )[];
}

/** For each `look`, the tools that the model has been given so far. For each `call`, what it is told, or null without that tool. */
export const converse = async (programs: string, conversation: Conversation) =>
  (await drive(programs, 'in-conversation', conversation)).printed;
