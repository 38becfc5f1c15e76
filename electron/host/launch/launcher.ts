import {
  type Definition,
  type Destination,
  type LaunchPreview,
  processOf,
  type RemoteDefinition,
  type StdioDefinition,
  type Transport,
} from '#shared/config/definition.ts';
import { CLAUDE_REDIRECT } from '#shared/config/entry.ts';
import { withoutBlanks } from '#shared/config/fields.ts';
import { mayHaveReferences } from '#shared/config/references.ts';
import { MASK, mapSecrets } from '#shared/config/secrets.ts';
import { Fault } from '#shared/failure.ts';
import type { Answer } from '#shared/questions.ts';
import type { Configuration } from '../config/configuration.ts';
import type { ServerEntry } from '../config/entry.ts';
import { refusal } from '../config/policy.ts';
import { linkedOptionFiles, type Resolution, resolveEntry, withFileVariables } from '../config/resolve.ts';
import { hash } from '../hash.ts';
import type { Asker, InputAnswers } from '../secrets/answers.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { HostServices } from '../services.ts';
import type { OpenChannel } from '../transports/channel.ts';
import type { ProcessLaunch } from '../transports/executable.ts';
import { unlessAborted } from '../waiting.ts';
import { channelTo, isConfined, processFor, type StartOptions, withHelperHeaders } from './channels.ts';
import { canConfine, previewOf } from './preview.ts';
import type { Trust } from './trust.ts';

/** A server that may run, with all that it needs. */
export interface Launch {
  definition: Definition;
  preview: LaunchPreview;
  /** Approvals hold for this exact launch. */
  fingerprint: string;
  /** The sandbox is in force: the process either starts inside it or not at all. */
  isConfined: boolean;
  channelFor(transport: Transport): Promise<OpenChannel>;
  /** For `tap`, which passes the bytes on itself. */
  process(definition: StdioDefinition): Promise<ProcessLaunch>;
}

interface Parts {
  configuration: Configuration;
  trust: Trust;
  answers: InputAnswers;
  secrets: Secrets;
  services: HostServices;
}

/** `callbackPort` says only where on this machine the browser comes back. Trust that was given without it holds. */
function withoutCallbackPort(definition: Definition): Definition {
  if (definition.transport === 'stdio' || !CLAUDE_REDIRECT.test(definition.oauth?.redirectUri ?? '')) return definition;
  return withoutBlanks({ ...definition, oauth: withoutBlanks({ ...definition.oauth, redirectUri: undefined }) });
}

function askerOf(entry: ServerEntry, { definition, inputs, fileVariables }: Resolution): Asker {
  const { id, name, source, runOn, owner, isMoved } = entry;
  // A provider may hand out a new token at each start.
  const lasting = withoutCallbackPort(source.kind === 'provider' ? mapSecrets(definition, () => MASK) : definition);
  const links = linkedOptionFiles(entry, definition);
  return {
    serverId: id,
    serverName: name,
    // Consents belong to a file, and do not follow a server to another.
    fingerprint: hash(isMoved ? [id, source.path] : id, lasting, inputs, fileVariables, runOn, ...links),
    hasOneDefinition: owner !== undefined,
  };
}

/** Takes a server from its entry to a launch. No start goes around it, so none skips policy or trust. */
export class Launcher {
  constructor(private readonly parts: Parts) {}

  /** With dots for what a variable takes from a file. */
  resolve(entry: ServerEntry, answers?: Record<string, string>): Resolution {
    return resolveEntry(entry, this.parts.configuration.variableContext(entry, answers));
  }

  /** Only a trusted server's files become known secrets, or a project could have its own command drawn as dots. */
  resolveExactly(entry: ServerEntry, answers?: Record<string, string>, secrets?: Secrets): Resolution {
    const learn = (text: string) => secrets?.add(text);
    return resolveEntry(entry, this.parts.configuration.variableContext(entry, answers, learn));
  }

  /** The entry as it stands, before any input is answered. */
  asker(entry: ServerEntry): Asker {
    return askerOf(entry, this.resolveExactly(entry));
  }

  /** Cached lists are outdated once this is another. */
  listKey(entry: ServerEntry): string {
    const { fingerprint } = this.asker(entry);
    return entry.version === undefined ? fingerprint : hash(fingerprint, entry.version);
  }

  preview(entry: ServerEntry, resolution = this.resolve(entry)): LaunchPreview {
    return this.parts.secrets.hide(previewOf(entry, resolution));
  }

  /** Why the policy forbids a server, if it does. */
  refusal(entry: ServerEntry, { definition } = this.resolve(entry)): string | undefined {
    const process = processOf(definition);
    const { url, headersHelper } = definition.transport === 'stdio' ? ({} as Partial<RemoteDefinition>) : definition;
    const { policies } = this.parts.configuration;
    const { name, registry } = entry;
    const ofServer = refusal(policies, {
      name,
      command: process && [process.command, ...process.args].join(' '),
      url: url && URL.canParse(url) ? Object.assign(new URL(url), { username: '', password: '' }).href : url,
      registry,
    });
    // An address that is allowed does not allow a command beside it.
    return ofServer ?? (headersHelper && refusal(policies, { name, command: headersHelper, registry }));
  }

  isTrusted(entry: ServerEntry, { fingerprint } = this.asker(entry)): boolean {
    const isTyped = entry.source.kind === 'target' || entry.source.kind === 'demo';
    return isTyped || this.parts.trust.covers(entry.id, fingerprint);
  }

  /** Besides trust, a server that asks for a sandbox where there is none needs leave to run without it. */
  missingConsents(entry: ServerEntry, asker = this.asker(entry)): Asker[] {
    const { definition } = entry;
    const lacksSandbox = definition.transport === 'stdio' && definition.sandboxEnabled && !canConfine();
    const unconfined = { ...asker, fingerprint: hash(asker.fingerprint, 'unconfined') };
    return (lacksSandbox ? [asker, unconfined] : [asker]).filter((consent) => !this.isTrusted(entry, consent));
  }

  /** Shows a server to the user, and rejects with `Cancelled` unless they trust it. */
  review(
    entry: ServerEntry,
    options: { signal?: AbortSignal; destination?: Destination; launch?: LaunchPreview; isUnconfined?: boolean },
  ): Promise<Answer<'trust'>> {
    const { signal, destination, isUnconfined, launch = this.preview(entry) } = options;
    const changed = !destination && !this.isTrusted(entry) && this.parts.trust.of(entry.id).length > 0;
    return this.parts.services.ask(
      { kind: 'trust', serverName: entry.name, source: entry.source, launch, changed, destination, isUnconfined },
      signal,
    );
  }

  async grantTrust(asker: Asker): Promise<void> {
    for (const fingerprint of this.parts.trust.grant(asker.serverId, asker.fingerprint)) {
      await this.parts.answers.forget({ ...asker, fingerprint });
    }
  }

  /** The answers that are known without asking. */
  async knownAnswers(entry: ServerEntry): Promise<Record<string, string>> {
    const resolution = this.resolveExactly(entry);
    const asker = askerOf(entry, resolution);
    const known: Record<string, string> = {};
    for (const { id } of resolution.inputs) {
      const value = await this.parts.answers.known(asker, id);
      if (value !== undefined) known[id] = value;
    }
    return known;
  }

  /** Puts the answers that the entry refers to in the keychain, and says so when there is none. */
  async saveAnswers(entry: ServerEntry, values: Record<string, string>): Promise<void> {
    const { answers, services } = this.parts;
    const resolution = this.resolveExactly(entry);
    for (const input of resolution.inputs.filter(({ id }) => Object.hasOwn(values, id))) {
      if (await answers.save(askerOf(entry, resolution), input, values[input.id] ?? '')) continue;
      const message = `There is no keychain to keep the values of ${entry.name} in (${answers.keychain.problem}).`;
      const hint = 'They stay in memory, and are asked for again after you quit.';
      services.publish({ notices: { keychain: { side: 'workbench', message, hint } } });
    }
  }

  async prepare(listed: ServerEntry, options: StartOptions, signal: AbortSignal): Promise<Launch> {
    const { answers, services } = this.parts;
    const { secrets } = options;
    await unlessAborted(this.environmentFor(listed), signal);
    this.check(listed, this.resolve(listed));
    const entry = listed.complete ? { ...listed, definition: await unlessAborted(listed.complete(), signal) } : listed;
    const unanswered = this.resolveExactly(entry);
    const asker = askerOf(entry, unanswered);
    const consents = this.missingConsents(entry, asker);
    if (consents.length > 0) {
      const isUnconfined = consents.some((consent) => consent !== asker);
      await this.review(entry, {
        signal,
        isUnconfined,
        launch: this.preview(entry, { ...this.resolve(entry), fileVariables: unanswered.fileVariables }),
      });
      if (services.isAttended) for (const consent of consents) await this.grantTrust(consent);
    }

    const given: Record<string, string> = {};
    for (const input of unanswered.inputs) {
      given[input.id] = await answers.obtain(asker, input, signal);
      if (input.password) secrets.add(given[input.id] ?? '');
    }
    // What the user saw is what runs, even if the envFile changed while they were asked.
    const resolution = {
      ...this.resolveExactly(entry, given, secrets),
      ...(unanswered.fileVariables && { fileVariables: unanswered.fileVariables }),
    };
    this.check(entry, resolution);
    secrets.addDefinition(withFileVariables(resolution));
    resolution.definition = await unlessAborted(withHelperHeaders(entry, resolution.definition, secrets), signal);
    const shown = Object.fromEntries(
      unanswered.inputs.map(({ id, password }) => [id, password ? MASK : (given[id] ?? '')]),
    );
    const starting = { ...options, entry, resolution, dataFolder: services.dataFolder };
    return {
      definition: resolution.definition,
      preview: this.preview(entry, this.resolve(entry, shown)),
      fingerprint: hash(asker.fingerprint, shown),
      isConfined: isConfined(resolution),
      process: async (definition) => (await processFor(starting, definition)).launch,
      channelFor: (transport) => channelTo(starting, transport),
    };
  }

  private check(entry: ServerEntry, resolution: Resolution): void {
    const blocker =
      this.refusal(entry, resolution) ?? resolution.problems.find(({ level }) => level === 'error')?.message;
    if (blocker) throw new Fault('configuration', blocker);
  }

  private async environmentFor({ definition, source }: ServerEntry): Promise<void> {
    const command = processOf(definition)?.command;
    const isFixed = command === undefined && !('headersHelper' in definition) && !mayHaveReferences(definition);
    if (source.kind !== 'demo' && !isFixed) await this.parts.services.prepareEnvironment?.(command);
  }
}
