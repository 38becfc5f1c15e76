import type { InputDefinition, LaunchPreview, Transport } from '#shared/config/definition.ts';
import { mapSecrets } from '#shared/config/secrets.ts';
import { Fault } from '#shared/failure.ts';
import { own } from '#shared/json.ts';
import type { Configuration } from '../config/configuration.ts';
import type { ServerEntry } from '../config/entry.ts';
import { previewOf, type Resolution, type ResolvedDefinition, resolveEntry } from '../config/resolve.ts';
import { hash } from '../hash.ts';
import type { Masker } from '../secrets/masker.ts';
import type { HostServices } from '../services.ts';
import type { StateFile } from '../storage/state-file.ts';
import type { OpenChannel } from '../transports/channel.ts';
import { parseEndpoint } from '../transports/endpoint.ts';
import { StdioChannel } from '../transports/stdio.ts';
import { layerEnvironment } from './environment.ts';

/** A server that may run, with all that it needs. */
export interface Launch {
  definition: ResolvedDefinition;
  /** Approvals hold for this exact launch. */
  fingerprint: string;
  channelFor(transport: Transport): Promise<OpenChannel>;
}

const fingerprintOf = ({ source, name }: ServerEntry, { definition, inputs }: Resolution) =>
  hash(source.path ?? source.kind, name, definition, inputs);

/** Takes a server from its entry to a launch. No start goes around it, so none skips trust. */
export class Launcher {
  /** Answers from the command line, by input id. They win over kept ones, and are not kept. */
  givenAnswers: Record<string, string> = {};

  constructor(
    private readonly configuration: Configuration,
    /** The fingerprint that the user trusted, by server id. */
    private readonly trusted: StateFile<string>,
    private readonly masker: Masker,
    private readonly services: HostServices,
  ) {}

  preview(entry: ServerEntry): LaunchPreview {
    return previewOf(this.resolve(entry).definition);
  }

  /** Shows a server to the user, and rejects with `Cancelled` unless they trust it. */
  async review(entry: ServerEntry, signal?: AbortSignal): Promise<void> {
    const changed = this.trusted.read()[entry.id] !== undefined;
    const { name: serverName, source } = entry;
    await this.services.ask({ kind: 'trust', serverName, source, launch: this.preview(entry), changed }, signal);
  }

  /** Records that the user has seen this definition, with the answers that came with it. */
  async trust(entry: ServerEntry, answers: Record<string, string> = {}): Promise<void> {
    const fingerprint = fingerprintOf(entry, this.resolve(entry));
    this.trusted.set(entry.id, fingerprint);
    for (const [id, value] of Object.entries(answers)) await this.services.secrets.set(hash(fingerprint, id), value);
  }

  async prepare(entry: ServerEntry, signal: AbortSignal): Promise<Launch> {
    const unanswered = this.resolve(entry);
    const blocker = unanswered.problems.find(({ level }) => level === 'error');
    if (blocker) throw new Fault('configuration', blocker.message);
    const fingerprint = fingerprintOf(entry, unanswered);
    const isTyped = entry.source.kind === 'target' || entry.source.kind === 'demo';
    if (!isTyped && this.trusted.read()[entry.id] !== fingerprint) {
      await this.review(entry, signal);
      if (this.services.remembersTrust) this.trusted.set(entry.id, fingerprint);
    }

    const answers: Record<string, string> = {};
    for (const input of unanswered.inputs) answers[input.id] = await this.answer(entry, fingerprint, input, signal);
    const { definition } = this.resolve(entry, answers);
    mapSecrets(definition, (secret) => {
      this.masker.add(secret);
      return secret;
    });
    const choices = unanswered.inputs.filter(({ password }) => !password).map(({ id }) => answers[id]);
    return {
      definition,
      fingerprint: hash(fingerprint, choices),
      channelFor: (transport) => this.channelFor(definition, transport),
    };
  }

  private resolve(entry: ServerEntry, answers?: Record<string, string>): Resolution {
    return resolveEntry(entry, this.configuration.variableContext(entry.owner, answers));
  }

  private async answer(entry: ServerEntry, fingerprint: string, input: InputDefinition, signal: AbortSignal) {
    const { secrets, ask } = this.services;
    const key = hash(fingerprint, input.id);
    let value = own(this.givenAnswers, input.id) ?? (await secrets.get(key));
    if (value === undefined) {
      ({ value } = await ask({ kind: 'input', serverName: entry.name, input }, signal));
      await secrets.set(key, value);
    }
    if (input.password) this.masker.add(value);
    return value;
  }

  private async channelFor(definition: ResolvedDefinition, transport: Transport): Promise<OpenChannel> {
    if (definition.transport === 'stdio') {
      const { command, args, cwd } = definition;
      const env = layerEnvironment(await this.services.baseEnvironment(command), definition.env ?? {});
      this.masker.addEnvironment(env);
      return (listener) => new StdioChannel({ command, args, cwd, env }, listener);
    }
    const endpoint = parseEndpoint(definition.url, definition.headers);
    const { HttpChannel } = await import('../transports/http.ts');
    return (listener) => new HttpChannel(transport === 'sse' ? 'sse' : 'http', endpoint, listener);
  }
}
