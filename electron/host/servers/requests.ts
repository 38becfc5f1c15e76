import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { problemOf } from '#shared/checks.ts';
import type { ClientFeature } from '#shared/client-options.ts';
import { Cancelled } from '#shared/failure.ts';
import { asObject, asString, type JsonObject, parseJson, stringifyJson } from '#shared/json.ts';
import { RPC_ERRORS } from '#shared/mcp.ts';
import type { Answer, Question } from '#shared/questions.ts';
import type { RecordedAnswer } from '#shared/saved/format.ts';
import type { Configuration } from '../config/configuration.ts';
import type { Launch } from '../launch/launcher.ts';
import { farRoots } from '../launch/remote.ts';
import { expandHome } from '../paths.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { type Asking, type AskingServer, answerSampling, rpcError, type SamplingParts } from './sampling.ts';

export interface RequestParts extends SamplingParts {
  configuration: Configuration;
  secrets: Secrets;
}

/** A run that a request may belong to. Its signal withdraws the question. */
export type Candidate = Pick<Asking, 'runId' | 'signal'>;

export type Elicit = (question: Question<'elicitation'>, signal?: AbortSignal) => Promise<Answer<'elicitation'>>;

interface Answered {
  answer?: RecordedAnswer;
  runIds: Set<number>;
  askedAt: number;
  answeredAt: number;
}

const FEATURES = new Map<string, ClientFeature>([
  ['roots/list', 'roots'],
  ['elicitation/create', 'elicitation'],
  ['sampling/createMessage', 'sampling'],
]);

const MODEST_MAX_TOKENS = 8192;

/** Aborts once each of the runs has been called off. */
function whenAllAbort(runs: Candidate[]): AbortSignal {
  const all = new AbortController();
  for (const { signal } of runs)
    signal?.addEventListener('abort', () => runs.every((run) => run.signal?.aborted) && all.abort(signal.reason));
  return all.signal;
}

/** Answers what one server asks of its host: as a legacy request, in an `input_required` round, or for a task. */
export class ServerRequests {
  /** By question. They may be personal, so they last only until quit. */
  private readonly lastAnswers = new Map<string, string>();
  /** The runs under way, and for a saved call's the answers that it has left to give. */
  private readonly scripts = new Map<number, RecordedAnswer[] | undefined>();
  /** Whom a run's questions go to once its answers are used up. */
  private readonly elicitors = new Map<number, Elicit>();
  private answered: Answered[] = [];

  constructor(
    private readonly server: AskingServer & { launch?: Launch },
    private readonly parts: RequestParts,
  ) {}

  runStarted(runId: number, script: RecordedAnswer[] | undefined, elicit?: Elicit): void {
    if (elicit) this.elicitors.set(runId, elicit);
    this.scripts.set(runId, script && [...script]);
  }

  /**
   * What was answered in a run, and how long that took. A stream that runs share does not say which of them asks,
   * so an answer goes to the first to end after it. Of two questions that were open at once, each goes to another.
   */
  runEnded(runId: number): { answers: RecordedAnswer[]; waitedMs: number } {
    const own = { answers: [] as RecordedAnswer[], waitedMs: 0 };
    let waitedUntil = 0;
    this.scripts.delete(runId);
    this.elicitors.delete(runId);
    for (const { answer, runIds, askedAt, answeredAt } of this.answered) {
      if (!runIds.delete(runId) || (runIds.size > 0 && askedAt < waitedUntil)) continue;
      runIds.clear();
      if (answer) own.answers.push(answer);
      own.waitedMs += answeredAt - Math.max(askedAt, waitedUntil);
      waitedUntil = answeredAt;
    }
    this.answered = this.answered.filter(({ runIds }) => runIds.size > 0);
    return own;
  }

  async answer(method: string, params: JsonObject, runs: Candidate[], withdrawn?: AbortSignal): Promise<JsonObject> {
    const { server, scripts } = this;
    const feature = FEATURES.get(method);
    if (!feature || server.withheld.includes(feature))
      throw rpcError(RPC_ERRORS.methodNotFound, `The workbench does not offer ${method} to this server.`);
    if (feature === 'roots') return { roots: this.roots() };
    if (Number(params.maxTokens) > MODEST_MAX_TOKENS)
      server.log.report(problemOf('large-max-tokens', `It asked a model for up to ${params.maxTokens} tokens.`));
    const kind = feature === 'sampling' ? feature : 'elicitation';
    const scriptOf = ({ runId = 0 }: Candidate) => scripts.get(runId);
    const unscripted = runs.filter((run) => !scriptOf(run) || this.elicitors.has(run.runId ?? 0));
    const scripted = runs.find((run) => scriptOf(run)?.[0]?.[kind]) ?? (unscripted.length === 0 ? runs[0] : undefined);
    const askedAt = performance.now();
    let answer: JsonObject | undefined;
    try {
      answer = scripted ? scriptOf(scripted)?.shift()?.[kind] : await this.askUser(kind, params, unscripted, withdrawn);
      if (!answer) throw rpcError(RPC_ERRORS.userRejected, `The saved call has no answer for this ${kind} request.`);
      if (answer.content && kind === 'elicitation') {
        server.secrets.addSchema(params.requestedSchema);
        server.secrets.addArguments(stringifyJson(answer.content));
      }
      return answer;
    } finally {
      const runIds = (scripted ? [scripted] : unscripted).flatMap(({ runId = 0 }) => (scripts.has(runId) ? runId : []));
      if (runIds.length > 0)
        this.answered.push({
          answer: answer && { [kind]: answer },
          runIds: new Set(runIds),
          askedAt,
          answeredAt: performance.now(),
        });
    }
  }

  private askUser(
    kind: 'sampling' | 'elicitation',
    params: JsonObject,
    runs: Candidate[],
    withdrawn?: AbortSignal,
  ): Promise<JsonObject> {
    const { server, parts } = this;
    const { rpc } = server.connection ?? {};
    const ends = [withdrawn, whenAllAbort(runs), rpc?.isEnded === false && rpc.endSignal];
    const asking = {
      runId: runs.length === 1 ? runs[0]?.runId : undefined,
      isDuringCall: runs.some(({ runId }) => runId !== undefined),
      signal: AbortSignal.any(ends.filter((signal) => signal instanceof AbortSignal)),
    };
    const elicit = this.elicitors.get(runs.at(-1)?.runId ?? 0) ?? parts.services.ask<'elicitation'>;
    const answering =
      kind === 'sampling' ? answerSampling(server, parts, params, asking) : this.elicit(params, asking, elicit);
    return rpc?.withClocksStopped(answering) ?? answering;
  }

  private roots(): JsonObject[] {
    const { entry, client } = this.server;
    const folders = entry.owner ? [entry.owner] : (this.parts.configuration.workspace?.folders ?? []);
    if (entry.runOn.kind !== 'local' && entry.definition.transport === 'stdio')
      return farRoots(entry, folders, client.roots, this.server.launch?.definition ?? entry.definition);
    const chosen = client.roots?.map((root) => ({ name: path.basename(root), path: root })) ?? folders;
    const toUri = (root: string) =>
      /^[a-z][\w+.-]+:/i.test(root) ? root : pathToFileURL(path.resolve(folders[0]?.path ?? '', expandHome(root))).href;
    return chosen.map(({ name, path: root }) => ({ name, uri: toUri(root) }));
  }

  private async elicit(params: JsonObject, { runId, signal }: Asking, ask: Elicit): Promise<JsonObject> {
    const message = asString(params.message) ?? '';
    const schema = stringifyJson(asObject(params.requestedSchema));
    const wanted =
      params.mode === 'url'
        ? ({ mode: 'url', url: asString(params.url) ?? '' } as const)
        : ({ mode: 'form', schema, lastAnswer: this.lastAnswers.get(schema) } as const);
    const question = { kind: 'elicitation', serverName: this.server.entry.name, runId, message, ...wanted } as const;
    try {
      const { action, content = '{}' } = await ask(question, signal);
      if (action !== 'accept' || wanted.mode === 'url') return { action };
      this.lastAnswers.set(schema, content);
      return { action, content: parseJson(content) };
    } catch (error) {
      if (error instanceof Cancelled && !signal?.aborted) return { action: 'cancel' };
      throw error;
    }
  }
}
