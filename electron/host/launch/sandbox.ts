import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { SandboxRules } from '#shared/config/definition.ts';
import { Fault } from '#shared/failure.ts';
import type { SandboxDenial } from '#shared/sandbox.ts';
import { cacheFolder, isInside, dataFolder as usualDataFolder } from '../paths.ts';
import type { Environment } from '../services.ts';
import { findProgram, layerEnvironment, locateCommand, type ProcessLaunch } from '../transports/executable.ts';
import { NETWORK_DENIAL, SANDBOX_JOB_VARIABLE, type SandboxJob } from './sandbox-job.ts';
import { credentialStores, realPath, type Store, textOf } from './sandbox-stores.ts';

const LINUX_PROGRAMS = { bwrap: 'bubblewrap', socat: 'socat', rg: 'ripgrep' };
/** All of the host's environment that a sandboxed server gets. */
const MINIMAL_BASE = /^(PATH|HOME|USER|LOGNAME|LANG|LC_\w+|TERM|TZ)$/;
const SCANNED_LENGTH = 20_000;
const NPM_REGISTRY_SETTING = /^\s*((@[^\s:]+:)?registry|cafile)\s*=[^@\n]*$/gm;

function requirePrograms(env: Environment): void {
  const missing = Object.entries(process.platform === 'linux' ? LINUX_PROGRAMS : {}).filter(
    ([program]) => !findProgram(program, env),
  );
  if (missing.length === 0) return;
  const packages = missing.map(([, name]) => name);
  throw new Fault('process', `The sandbox needs ${packages.join(', ')}, so the server was not started.`, {
    hint: `Install with: sudo apt-get install ${packages.join(' ')}`,
  });
}

/** Linux can grant only what exists. A missing name with a dot may be a file, and is left to the user. */
function createAllowedFolders(allowed: string[]): void {
  for (const folder of allowed.filter((rule) => !/[.*?[]/.test(path.basename(rule)))) {
    try {
      if (!fs.existsSync(folder)) fs.mkdirSync(folder, { recursive: true });
    } catch {
      // Then the server could not have made it either, and its own error says so.
    }
  }
}

const isUnder = (file: string, folders: string[] = []) =>
  folders.some((folder) => isInside(folder, file) || isInside(realPath(folder), realPath(file)));

const holds = ({ name, real }: Store, file: string) => isInside(name, file) || isInside(real, file);

/** An allowance counts as it is written: a link in a project must not open what it points to. */
const stillHidden = (stores: Store[], allowed: string[] = []) =>
  stores.filter(({ name, real }) => !allowed.some((rule) => isInside(rule, name) || isInside(rule, real)));

/** The traffic is out of reach, whatever the rules allow. */
const deniedByName = ({ filesystem }: SandboxRules, dataFolder: string) => [
  ...['', '-wal'].map((end) => path.join(dataFolder, `workbench.db${end}`)),
  ...(filesystem?.denyRead ?? []),
];

/** The folder of the installed bundle that a server runs in, if it does. */
function ownBundle(cwd: string, dataFolder: string): string[] {
  const bundles = path.join(dataFolder, 'bundles');
  const [name] = path.relative(bundles, cwd).split(path.sep);
  return name && isInside(bundles, cwd) ? [path.join(bundles, name)] : [];
}

/** With ~/.npmrc hidden, npx would take a package of the same name from the public registry. */
function npmSettings(env: Environment, hidden: Store[], serverId: string): Environment {
  const file = env.npm_config_userconfig ?? env.NPM_CONFIG_USERCONFIG ?? path.join(env.HOME ?? homedir(), '.npmrc');
  if (!hidden.some((store) => holds(store, file))) return { npm_config_userconfig: file };
  // Beside the scratch folder: inside it, the server could leave a link for us to write through.
  const copy = path.join(cacheFolder(), 'sandbox', `${serverId}.npmrc`);
  fs.writeFileSync(copy, textOf(file).match(NPM_REGISTRY_SETTING)?.join('\n') ?? '');
  return { npm_config_userconfig: copy };
}

export interface Confinement {
  rules: SandboxRules;
  serverId: string;
  dataFolder: string;
}

/**
 * The launch of a server inside the sandbox. Its own variables travel in the job and are set only inside,
 * since NODE_OPTIONS or LD_PRELOAD would otherwise run its code in the launcher.
 */
export function sandboxLaunch(
  { command, args, cwd, env: base }: ProcessLaunch,
  variables: Record<string, string | null>,
  { rules, serverId, dataFolder }: Confinement,
): ProcessLaunch {
  requirePrograms(base);
  const { filesystem, network } = rules;
  const minimal = Object.fromEntries(Object.entries(base).filter(([name]) => MINIMAL_BASE.test(name)));
  // A cache of its own, so that it cannot plant packages for servers that run unconfined.
  const scratch = path.join(cacheFolder(), 'sandbox', serverId);
  fs.mkdirSync(scratch, { recursive: true, mode: 0o700 });
  // Consents are out of reach, and what may be written could also be read.
  const allowWrite = filesystem?.allowWrite?.filter((rule) => !isUnder(rule, [dataFolder])) ?? [];
  createAllowedFolders(allowWrite);
  const hidden = stillHidden(credentialStores(base, dataFolder), filesystem?.allowRead);
  const denied = deniedByName(rules, dataFolder);
  const allowRead = [...ownBundle(cwd, dataFolder), ...(filesystem?.allowRead ?? [])].filter(
    (rule) => hidden.some((store) => holds(store, rule)) && !isUnder(rule, denied),
  );
  const defaults = {
    ...npmSettings(base, hidden, serverId),
    npm_config_cache: `${scratch}/npm`,
    UV_CACHE_DIR: `${scratch}/uv`,
    UV_TOOL_DIR: `${scratch}/uv-tools`,
    NODE_USE_ENV_PROXY: '1',
    NO_PROXY: '',
    no_proxy: '',
  };
  const env = layerEnvironment({ ...minimal, ...defaults }, variables);
  const job: SandboxJob = {
    commandLine: [locateCommand({ command, args, cwd, env }), ...args],
    env,
    allowRead,
    config: {
      filesystem: {
        allowWrite: [scratch, ...allowWrite],
        denyWrite: [dataFolder, ...(filesystem?.denyWrite ?? [])],
        denyRead: [...denied, ...hidden.map(({ real }) => ({ path: real, literal: true as const }))],
      },
      network: { allowedDomains: network?.allowedDomains ?? [], deniedDomains: network?.deniedDomains ?? [] },
    },
  };
  return {
    command: process.execPath,
    args: [path.join(__dirname, 'sandbox.cjs')],
    cwd,
    // SHLVL keeps bash from reading ~/.bashrc, which may write to stdout.
    env: {
      ...minimal,
      ELECTRON_RUN_AS_NODE: '1',
      SHLVL: '2',
      CLAUDE_CODE_TMPDIR: scratch,
      [SANDBOX_JOB_VARIABLE]: JSON.stringify(job),
    },
  };
}

/** Found once for each start, since a server may report missing files without end. */
const hiddenByRules = new WeakMap<SandboxRules, Store[]>();

/** The least that lets a server read a file in a store. A link is there only with the store that holds it. */
function readAllowance(target: string, rules: SandboxRules): string | undefined {
  const allowed = rules.filesystem?.allowRead;
  const hidden = hiddenByRules.get(rules) ?? stillHidden(credentialStores(process.env, usualDataFolder()), allowed);
  hiddenByRules.set(rules, hidden);
  const [store, link] = hidden.filter((each) => holds(each, target));
  if (!store || !fs.existsSync(target)) return undefined;
  const allowance = link ? store.name : target;
  return allowed?.some((rule) => isInside(rule, allowance)) ? undefined : allowance;
}

/** Recognises a refusal by the sandbox in a line of stderr or in an answer. */
export function denialIn(text: string, rules: SandboxRules, cwd: string): SandboxDenial | undefined {
  const { filesystem } = rules;
  const [, host, byRule] = NETWORK_DENIAL.exec(text) ?? [];
  if (host) return { kind: 'network', target: host, allowance: byRule ? undefined : host };
  const start = text.slice(0, SCANNED_LENGTH);
  const error =
    /(read-only file system|operation not permitted)|permission denied|no such file|cannot find module/i.exec(start);
  if (!error) return undefined;
  // Node and Python put the path after the reason, and shells before it.
  const named =
    /^[^'\n]{0,40}'([^'\n]+)'/.exec(start.slice(error.index))?.[1] ??
    /(\/[^\s:'"]+): $/.exec(start.slice(0, error.index))?.[1];
  if (!named) return undefined;
  const target = path.resolve(cwd, named);
  if (isUnder(target, deniedByName(rules, usualDataFolder()))) return { kind: 'read', target };
  const allowance = /^read-only/i.test(error[0]) ? undefined : readAllowance(target, rules);
  if (allowance) return { kind: 'read', target, allowance };
  if (!error[1]) return undefined;
  if (isUnder(target, [usualDataFolder(), ...(filesystem?.denyWrite ?? [])])) return { kind: 'write', target };
  const absent = filesystem?.allowWrite?.find((rule) => isInside(rule, target) && !fs.existsSync(rule));
  return { kind: 'write', target, ...(absent ? { absent } : { allowance: path.dirname(target) }) };
}
