import { processOf } from '#shared/config/definition.ts';
import { Cancelled, Fault } from '#shared/failure.ts';
import type { HostName } from '#shared/hosts.ts';
import type { SavedCall } from '#shared/saved/format.ts';
import type { Approvals } from '../approvals/approvals.ts';
import type { ServerEntry } from '../config/entry.ts';
import { hash, shortHash } from '../hash.ts';
import type { Launch } from '../launch/launcher.ts';
import type { Trust } from '../launch/trust.ts';
import type { Runs } from '../runs/runs.ts';
import type { InputAnswers } from '../secrets/answers.ts';
import { DevMode } from '../servers/dev-mode.ts';
import { Server, type ServerParts } from '../servers/server.ts';
import { parseEndpoint } from '../transports/endpoint.ts';
import { knock } from '../transports/watchdog.ts';

export interface RunnerParts extends ServerParts {
  runs: Runs;
  approvals: Approvals;
  answers: InputAnswers;
  trust: Trust;
}

export interface FileToRun {
  file: string;
  call: SavedCall;
  /** As it is listed. It is neither started nor stopped. */
  server: Server;
  /** The file's project. */
  folder: string;
  /** Another process keeps the server running. */
  isKept?: boolean;
  /** The host to connect as, whatever the listed server is connected as. */
  givenHost?: { as?: HostName };
}

/** A process that only saved calls and evals use. Its runs, traffic and problems show under the listed server. */
export class TestServer extends Server {
  /** A tool that is not read-only was called. */
  mayHaveState = false;
  /** What it has done wrong, and no file has been told of. */
  readonly faults = new Set<string>();
  /** It watches no sources, since a restart would break the file under way. */
  override readonly dev: DevMode = new DevMode(this, { isAttended: false });
  /** The listed server's, which the window shows and steers. */
  override readonly signIn: Server['signIn'];
  private readonly authorizerBefore: Server['signIn']['authorizer'];

  constructor(
    readonly original: Server,
    parts: RunnerParts,
    forTest: ServerEntry['forTest'],
    givenHost: FileToRun['givenHost'] = original.client,
  ) {
    // It leaves the window's lists alone.
    const services = { ...parts.services, listCache: undefined };
    super({ ...original.entry, forTest }, { ...parts, services }, () => false, original.secrets);
    this.givenProtocol = original.givenProtocol;
    this.givenHost = givenHost.as;
    this.signIn = original.signIn;
    this.authorizerBefore = original.signIn.authorizer;
    this.log.listeners.add(original.log.report).add(({ level, message }) => {
      if (level !== 'info') this.faults.add(message);
    });
  }

  override async prepare(signal: AbortSignal): Promise<Launch> {
    const launch = await super.prepare(signal);
    const { definition } = launch;
    if (definition.transport === 'stdio' || !definition.launch) return launch;
    // Calls would go to the process that has the port, and not to ours.
    if (await knock(parseEndpoint(definition.url, definition.headers))) return launch;
    throw new Fault('process', `Tests start a server of their own, and ${launch.preview.target} is taken.`, {
      hint: `Stop ${this.entry.name}, and run them again.`,
    });
  }

  async retire(): Promise<void> {
    await this.stop();
    this.signIn.authorizer = this.authorizerBefore ?? this.signIn.authorizer;
    for (const denial of this.log.denials) this.original.log.noteDenial(denial);
  }
}

/** A file's `env` changes what a trusted command does, so it needs trust of its own, for the values as they are written. */
export async function confirmEnvironment(
  { launcher, trust, services }: RunnerParts,
  { file, call: { env = {} }, server: { entry }, folder }: FileToRun,
  { signal, mayAsk = true }: { signal?: AbortSignal; mayAsk?: boolean },
): Promise<void> {
  const variables = Object.entries(env).sort(([a], [b]) => (a < b ? -1 : 1));
  if (variables.length === 0) return;
  if (!processOf(entry.definition))
    throw new Fault('configuration', `"env" cannot be set for ${entry.name}, which the workbench does not start.`, {
      hint: 'Use a command as the server, or "setup" and "cleanup" steps in place of "env".',
    });
  if (entry.source.kind === 'target' && !services.isAttended) return;
  const asker = launcher.asker(entry);
  // An id of its own, so that many files do not crowd out the server's definitions.
  const serverId = `${entry.id} ${shortHash(folder, variables)}`;
  const fingerprint = hash(asker.fingerprint, folder, variables);
  if (trust.covers(serverId, fingerprint)) return;
  if (!mayAsk) throw new Cancelled();
  const launch = launcher.preview(entry);
  const lines = variables.map(([name, value]) =>
    value === null ? `${name} (removed)` : `${name}=${JSON.stringify(value)}`,
  );
  await services.ask(
    {
      kind: 'trust',
      serverName: entry.name,
      source: { kind: 'folder', label: 'Saved call', path: file },
      launch: { ...launch, notes: { 'The saved call sets': lines.join('\n'), ...launch.notes } },
      changed: false,
    },
    signal,
  );
  if (services.isAttended) trust.grant(serverId, fingerprint);
}
