import QuickLRU from 'quick-lru';
import type { Definition } from '#shared/config/definition.ts';
import { formatCount } from '#shared/format.ts';
import type { ServerStatus } from '#shared/state.ts';
import { keptEntry } from '../../host/config/entry.ts';
import type { Host } from '../../host/host.ts';
import { type Restart, Restarts } from '../../host/kept/restarts.ts';
import { Unasked } from '../../host/kept/unasked.ts';
import { ForWindow } from '../../host/recordings/for-window.ts';
import type { AnsweredRun } from '../../host/runs/runs.ts';
import type { Server } from '../../host/servers/server.ts';
import { printDiagnostic, printWarning } from '../report.ts';
import type { Pair, Target, TargetOptions } from '../target.ts';
import { createTerminalHost } from '../terminal-host.ts';

const CHANGES_SHOWN = 10;
const OUTPUTS_KEPT = 10;

export interface KeepOptions extends TargetOptions {
  watch?: string[];
}

/** What another process needs in order to list a kept server, or to start one like it. */
export interface KeptFacts extends Pick<KeepOptions, 'config' | 'profile' | 'watch'> {
  name: string;
  /** If it was typed. */
  definition?: Definition;
  environment: Record<string, string | undefined>;
  input: Pair[];
  trusted?: { serverId: string; fingerprint: string };
  state: ServerStatus['state'];
}

function describeRestart({ changedFile, crash, changes }: Restart): string {
  const cause = changedFile ? `, since ${changedFile} changed` : '';
  const shown = changes.toSorted((a, b) => Number(b.level === 'error') - Number(a.level === 'error'));
  return [
    crash ? `${crash.message} It was started again${cause}, and its memory is empty.` : `Restarted${cause}.`,
    ...(crash?.stderr ?? []).map((line) => `  ${line}`),
    ...shown.slice(0, CHANGES_SHOWN).map(({ place, message }) => `  ${place}: ${message}`),
    ...(shown.length > CHANGES_SHOWN ? [`  and ${formatCount(shown.length - CHANGES_SHOWN)} more changes`] : []),
  ].join('\n');
}

/** A server that outlives its commands, and what they leave for the next one. */
export class Kept {
  readonly host: Host;
  readonly recording: ForWindow = new ForWindow(() => this.host, printWarning);
  readonly unasked = new Unasked();
  /** Those that were cut, by their number. */
  readonly outputs = new QuickLRU<number, string>({ maxSize: OUTPUTS_KEPT });
  lastOutput = 0;
  /** The runs that `--save` has written, by the file's name. */
  readonly saved = new Map<string, AnsweredRun[]>();
  private readonly restarts = new Restarts();
  private readonly asked: TargetOptions;
  private loaded?: Promise<unknown>;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    readonly name: string,
    readonly definition: Exclude<Target, string>,
    readonly options: KeepOptions,
  ) {
    this.asked = { ...options, trust: false, verbose: false };
    this.host = createTerminalHost(this.asked, { recording: this.recording });
    this.recording.listeners.add((entry) => this.unasked.hear(entry));
  }

  /** Whether a command means this server, as it is connected. */
  serves(target: Target, { as, real, protocol, config, profile, ...rest }: TargetOptions): boolean {
    const isSame = (given: string | undefined, own: string | undefined) => (given ?? own) === own;
    const isPlain = !as && !real && !protocol && !('for' in rest);
    return (
      target === this.name && isPlain && isSame(config, this.options.config) && isSame(profile, this.options.profile)
    );
  }

  /** As its file has it now. `--trust` covers the definition that a command finds, and no later one. */
  async server({ trust, input = [] }: TargetOptions = {}): Promise<Server> {
    const { host, name, definition, options } = this;
    const isFirst = !this.loaded;
    this.loaded ??= definition ? this.addTyped(definition) : host.servers.loadFrom(process.cwd(), options.config);
    await this.loaded;
    if (!definition && !isFirst) await host.servers.reloadThen(async () => void (await host.servers.settled));
    const server = host.servers.named(name);
    Object.assign(host.answers.given, Object.fromEntries(input));
    if (trust || (isFirst && options.trust)) host.trust.grantUntilQuit(host.launcher.asker(server.entry));
    // Only the leave to run without a sandbox is then still asked for.
    this.asked.trust = options.unconfined && host.launcher.isTrusted(server.entry);
    server.dev.givenGlobs = options.watch ?? [];
    server.givenProtocol = options.protocol;
    server.signIn.flaws.given = options.accept ?? [];
    return server;
  }

  /** Waits for the code that is on the disk, and says what a restart changed. */
  async connect(server: Server): Promise<void> {
    const restart = await this.restarts.upToDate(server);
    if (restart) printDiagnostic(describeRestart(restart));
  }

  /** On one stream, a question does not say which call asks it. So calls that bring answers take turns. */
  inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = this.turn.then(work);
    this.turn = done.catch(() => {});
    return done;
  }

  facts(): KeptFacts {
    const { name, definition, host } = this;
    const { config, profile, watch } = this.options;
    const server = host.servers.all.find(({ entry }) => entry.name === name);
    const asker = server && host.launcher.isTrusted(server.entry) ? host.launcher.asker(server.entry) : undefined;
    return {
      ...{ name, definition, config, profile, watch },
      environment: process.env,
      input: Object.entries(host.answers.given),
      trusted: asker && { serverId: asker.serverId, fingerprint: asker.fingerprint },
      state: server?.status.state ?? 'stopped',
    };
  }

  async stop(): Promise<void> {
    await this.host.servers.stopAll();
    await this.recording.close();
  }

  private async addTyped(definition: Definition): Promise<void> {
    this.host.configuration.loadSettings();
    this.host.servers.addUnsaved(keptEntry(this.name, definition));
  }
}
