// One run of a host's own program on a server, from its start to its end.

import { randomUUID } from 'node:crypto';
import { Cancelled, Fault, messageOf } from '#shared/failure.ts';
import { formatDuration } from '#shared/format.ts';
import { type Basis, HOST_LABELS, type RunnableHost } from '#shared/hosts.ts';
import { listingOf, toolsIn } from '../as-host/seeing.ts';
import type { Configuration } from '../config/configuration.ts';
import type { Listing } from '../hosts/facts.ts';
import type { Launch } from '../launch/launcher.ts';
import { TimedOut } from '../protocol/rpc.ts';
import type { Server } from '../servers/server.ts';
import type { HostServices } from '../services.ts';
import { settlesWithin, unlessAborted } from '../waiting.ts';
import { locateHost } from './installed.ts';
import { ProgramRun } from './program-run.ts';
import { PROGRAMS } from './programs.ts';
import { type OfferedTool, Script, type ScriptedCall } from './script.ts';
import { ScriptedModel } from './scripted-model.ts';
import { type Relay, relayStdio } from './stdio-relay.ts';
import { Wire } from './wire.ts';

/** How long a program may do nothing, while the server owes it no answer. */
const PATIENCE_MS = 60_000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** After the model's last word, for the program to end its session. */
const GOODBYE_MS = 1000;

export interface ObserverParts {
  services: HostServices;
  configuration: Configuration;
}

export interface ObserverRequest {
  host: RunnableHost;
  server: Server;
  /** Made in order, with no question asked. Each is filled in with what became of it. */
  calls?: ScriptedCall[];
  /** The server runs only for the sake of this, and may be stopped. */
  isSpare?: boolean;
  signal: AbortSignal;
  /** Says what is being waited for, as "Starting Codex". */
  onProgress?(step: string): void;
}

/** What the server offered in one run, and what the host's model was sent. */
export interface Observation {
  host: RunnableHost;
  basis: Basis;
  listing: Listing;
  /** How many of the listing's tools the host read. */
  toolsRead: number;
  /** Why the server would not talk to it. */
  handshakeError?: string;
  tools: OfferedTool[];
  instructions?: string;
  calls: ScriptedCall[];
}

class Observer {
  private readonly label: string;
  private readonly keys = { model: randomUUID(), relay: randomUUID() };
  private readonly model = new ScriptedModel(this.keys.model);
  private readonly program = new ProgramRun();
  private readonly wire: Wire;
  private readonly failing = new AbortController();
  private readonly signal: AbortSignal;
  /** What the program has yet to do, to follow "before it". */
  private due = 'asked its model anything';
  private timer?: NodeJS.Timeout;
  private stoppedClocks = 0;

  constructor(
    private readonly parts: ObserverParts,
    private readonly request: ObserverRequest,
    private readonly launch: Launch,
  ) {
    this.label = HOST_LABELS[request.host];
    this.wire = new Wire(request.server.recorder, () => this.windClock());
    this.signal = AbortSignal.any([request.signal, this.failing.signal]);
  }

  async run(file: string) {
    const { program, model, request, signal, keys } = this;
    const opened: { close(): unknown }[] = [];
    try {
      const listener = await model.listen();
      opened.push(listener);
      const relay = await this.openRelay();
      opened.push(relay);
      signal.throwIfAborted();
      const setting = {
        serverName: request.server.entry.name,
        way: relay.way,
        modelUrl: listener.url,
        key: keys.model,
      };
      program.start(file, PROGRAMS[request.host], { ...setting, home: program.home });
      this.windClock();
      void program.ended.then((how) => this.failing.abort(this.hostFault(`${how} before it ${this.due}`)));
      const seen = await unlessAborted(this.play(), signal);
      model.finish();
      await settlesWithin(program.ended, GOODBYE_MS);
      return seen;
    } finally {
      this.stoppedClocks++;
      clearTimeout(this.timer);
      await program.end();
      await Promise.all(opened.map((each) => each.close()));
    }
  }

  private async openRelay(): Promise<Relay> {
    const { launch, wire, keys } = this;
    if (launch.definition.transport === 'stdio') return relayStdio(launch, wire, this.program.home, keys.relay);
    const { relayHttp } = await import('./http-relay.ts');
    return relayHttp(this.request.server, launch.definition, wire, keys.relay, {
      fail: (error) => this.failing.abort(error),
      withClocksStopped: (waiting) => {
        this.stoppedClocks++;
        this.windClock();
        return waiting.finally(() => {
          this.stoppedClocks--;
          this.windClock();
        });
      },
    });
  }

  private async play() {
    const { model, wire, label } = this;
    const { host, server, calls = [], onProgress } = this.request;
    const script = new Script(model, wire, PROGRAMS[host], server.entry.name);
    const first = await model.firstTurn;
    if (wire.fault && !wire.opening) throw this.serverFault(wire.fault);
    if (!wire.isUsed) throw this.nameFault() ?? this.hostFault('asked its model without ever connecting to the server');
    this.reach('gave its model the tools');
    onProgress?.(`Reading what ${label} gives its model`);
    const { isWhole, ...listed } = wire.listed();
    const { opening, hostVersion } = wire;
    const read = { ...opening, serverName: server.entry.name, strayOutput: [...wire.strayOutput] };
    const listing = opening && { ...opening, ...read, ...listed, transport: this.launch.definition.transport };
    const offer = await script.readTools(first, listed.pages, listing ? (await toolsIn(listing, host)).tools : []);
    for (const call of calls) {
      const tool = offer.tools.find(({ from }) => from === call.name);
      if (!tool) continue;
      this.reach(`told its model the result of ${call.name}`);
      onProgress?.(`Calling ${call.name} through ${label}`);
      await script.call(call, tool.declared, this.program.home);
      if (!call.told) throw this.hostFault(`went on without telling its model the result of ${call.name}`);
      if (wire.fault && !call.reply) throw this.serverFault(wire.fault);
    }
    const handshakeError = opening ? undefined : wire.handshakeError;
    const whole = isWhole ? listing : undefined;
    return { ...offer, handshakeError, hostVersion, whole, read, pages: listed.pages };
  }

  private reach(due: string): void {
    this.due = due;
    this.windClock();
  }

  private windClock(): void {
    const { configuration } = this.parts;
    const { awaited } = this.wire;
    clearTimeout(this.timer);
    const ms = awaited
      ? configuration.timeoutMs(this.launch.definition, !this.wire.opening)
      : (configuration.givenTimeoutMs ?? PATIENCE_MS);
    if (ms === 0 || this.stoppedClocks > 0) return;
    const late = () =>
      awaited
        ? new TimedOut(
            awaited === 'tools/call' ? 'tool' : 'protocol',
            `The server did not answer ${this.label}'s ${awaited} within ${formatDuration(ms)}.`,
            { hint: 'The limit is a setting, and --timeout on the command line.' },
          )
        : this.hostFault(`hung before it ${this.due}, and was ended after ${formatDuration(ms)}`);
    this.timer = setTimeout(() => this.failing.abort(late()), Math.min(ms, LONGEST_TIMER_MS));
  }

  private serverFault({ failure }: Fault): Fault {
    const beside = `${this.label} has a copy of its own. If two cannot run at once, stop the server first.`;
    const isBeside = this.request.server.isUp && !this.wire.opening;
    return Fault.from(isBeside ? { hint: beside, ...failure } : failure);
  }

  private nameFault(): Fault | undefined {
    const { host, server } = this.request;
    const [{ serverNames }, { name }] = [PROGRAMS[host], server.entry];
    if (!serverNames || serverNames.pattern.test(name)) return undefined;
    return new Fault('configuration', `${this.label} did not connect to a server named "${name}".`, {
      hint: `Rename the server. ${this.label} takes names of ${serverNames.are} only.`,
    });
  }

  private hostFault(what: string): Fault {
    const { host, server } = this.request;
    const { unanswerable } = this.model;
    const asked = unanswerable ? `It asked for ${unanswerable}, which the scripted model does not answer. ` : '';
    const hint = this.wire.strayOutput.has('glued')
      ? 'The server wrote other output on the same line as a message, which a host cannot read. Log to stderr.'
      : `${asked}Check that "${PROGRAMS[host].command}" works in a terminal. If it does, this version may differ from those that the workbench can drive.`;
    return new Fault('process', `${this.label} ${what}.`, {
      hint,
      stderr: this.program.lastOutput(server.secrets.hide),
    });
  }
}

/** What the workbench's own connection lists. */
const ownListing = (server: Server) => server.start().then(() => listingOf(server));

/** Runs the host's program on a server. `compareWithFacts` makes sense of what this returns. */
export async function observeHost(parts: ObserverParts, request: ObserverRequest): Promise<Observation> {
  const { host, server, calls = [], signal, onProgress } = request;
  const { recorder, entry } = server;
  const label = HOST_LABELS[host];
  const file = await unlessAborted(locateHost(host, parts.services), signal);
  const isRemote = entry.definition.transport !== 'stdio';
  // Signing in, or waiting for a launch, would take longer than a host waits.
  if (isRemote) await unlessAborted(server.start(), signal);
  const launch = server.running?.launch ?? (await server.prepare(signal));
  let own: Promise<Listing> | undefined;
  // The host gets a process of its own, which may need a lock or a port that ours holds.
  if (!isRemote && server.isUp && (request.isSpare || !parts.services.isAttended)) {
    own = ownListing(server);
    await unlessAborted(Promise.allSettled([own]), signal);
    await server.stop();
  }
  onProgress?.(`Starting ${label}`);
  recorder.event(`Running ${label} (${file}), which connects by itself.`);
  const observer = new Observer(parts, request, launch);
  const { hostVersion, whole, read, pages, ...offer } = await observer.run(file).catch((error) => {
    const isCancelled = error instanceof Cancelled;
    recorder.event(
      isCancelled ? `${label} was stopped.` : `The run in ${label} failed: ${messageOf(error)}`,
      !isCancelled,
    );
    throw error;
  });
  recorder.event(`${[label, hostVersion].filter(Boolean).join(' ')} has ended.`);
  // Where the host stopped reading, the rest of the list comes from our own connection.
  const rest = whole ?? (await unlessAborted(own ?? ownListing(server), signal));
  const listing = { ...rest, ...read, pages: [...pages, ...rest.pages.slice(pages.length)] };
  const basis: Basis = { how: 'observed', version: hostVersion, date: new Date().toISOString().slice(0, 10) };
  return { host, basis, listing, toolsRead: pages.flat().length, ...offer, calls };
}
