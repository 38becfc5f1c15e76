// One trial: a turn of the chat, in which the eval's rules take the user's place.

import type { ChatCall, ChatMessage } from '#shared/chat.ts';
import type { EvalCase } from '#shared/evals/format.ts';
import { type Trial, totalTokens } from '#shared/evals/run.ts';
import { Fault, type Side } from '#shared/failure.ts';
import { formatDuration, plural, truncate } from '#shared/format.ts';
import type { HostName } from '#shared/hosts.ts';
import { isReadOnly } from '#shared/items.ts';
import { compactJson, type JsonObject, stringifyJson } from '#shared/json.ts';
import type { ModelChoice } from '#shared/models.ts';
import { Conversation } from '../chat/conversation.ts';
import { type ListedServer, offerOf } from '../chat/toolset.ts';
import { type Steering, Turn, type TurnParts } from '../chat/turn.ts';
import { HOSTS } from '../hosts/hosts.ts';
import { textPart } from '../models/messages.ts';
import { parseArguments } from '../runs/invoke.ts';
import { argumentVerdict, brokenArguments } from '../runs/verdict.ts';
import type { TestServer } from '../saved/test-server.ts';
import type { HostServices } from '../services.ts';
import { type Choice, isDecided, judge } from './judging.ts';
import type { Patience } from './patience.ts';
import { DeferredTools } from './tool-search.ts';

const SPARE_REQUESTS = 3;
const KEPT_LENGTH = 500;
/** A model on a slow machine may take minutes over its first word. */
const LONGEST_SILENCE_MS = 600_000;
const NOT_RUN = 'The call was received. It has no output.';
/** A call that fails so says nothing of the model. */
const OUTAGES: (Side | undefined)[] = ['process', 'network', 'sign-in'];

/** One for each expected call and a few to spare, and more where tools must be searched for. */
export function mostRequests({ calls }: EvalCase, as: HostName | undefined): number {
  const expected = calls?.length ?? 1;
  const searches = as && HOSTS[as].defersTools ? Math.max(2, expected) : 0;
  return searches + (expected === 0 ? 1 : expected + SPARE_REQUESTS);
}

export interface TrialContext {
  parts: TurnParts & { services: HostServices };
  /** Of the run's server, as it was when the run began. */
  tools: ListedServer['tools'];
  model: ModelChoice;
  allow: string[];
  patience: Patience;
  signal: AbortSignal;
}

function openingOf({ history = [], prompt }: EvalCase, tools: ListedServer['tools']): ChatMessage[] {
  const earlier = history.map(({ role, text = '', calls }, id) => ({
    id,
    role,
    text,
    calls: calls?.map(
      ({ tool, arguments: values = {}, result = '', isError }, index): ChatCall => ({
        id: `call_${id}_${index}`,
        name: tools.find(({ key }) => key === tool)?.modelName ?? tool,
        arguments: stringifyJson(values),
        status: isError ? 'error' : 'ok',
        parts: [textPart(result)],
      }),
    ),
  }));
  return [...earlier, { id: earlier.length, role: 'user', text: prompt }];
}

export class TrialRun implements Steering {
  private readonly conversation: Conversation;
  private readonly openingLength: number;
  private readonly deferred?: DeferredTools;
  private readonly silence = new AbortController();
  private silenceTimer?: NodeJS.Timeout;

  constructor(
    private readonly context: TrialContext,
    private readonly evalCase: EvalCase,
    private readonly server: TestServer,
  ) {
    const opening = openingOf(evalCase, context.tools);
    const store = { saveMessage() {}, messages: async () => [] };
    const publish = () => this.silenceTimer?.refresh();
    this.openingLength = opening.length;
    this.conversation = new Conversation({ store, secrets: context.parts.secrets, publish }, undefined, opening);
    const search = server.client.as && HOSTS[server.client.as].defersTools;
    const used = opening.flatMap(({ calls = [] }) => calls.map(({ name }) => name));
    this.deferred = search && new DeferredTools(search, new Set(used));
  }

  /** Rejects if the trial could not be finished, which is no verdict. */
  async play(): Promise<{ trial: Trial; messages: ChatMessage[] }> {
    const { conversation, server, context } = this;
    const { parts, model, patience } = context;
    const signal = AbortSignal.any([context.signal, this.silence.signal]);
    const choices = { picks: { [server.entry.id]: { isOn: true, except: [] } }, messages: [] };
    const turn = new Turn(
      { ...parts, servers: { all: [server], get: () => server, find: () => server } },
      conversation,
      choices,
      signal,
      this,
    );
    const started = performance.now();
    for (;;) {
      await turn.askModel(model).finally(() => this.stopListening());
      signal.throwIfAborted();
      const failure = conversation.messages.at(-1)?.failure;
      if (this.outage) throw Fault.from(this.outage);
      if (!failure) break;
      if (!server.isUp) throw Fault.from(failure);
      const failedInARow = conversation.messages.toReversed().findIndex(({ status }) => status !== 'failed');
      patience.bear(failure, failedInARow - 1);
    }
    return { trial: this.verdict(performance.now() - started), messages: parts.secrets.hide(conversation.messages) };
  }

  async offer([listed]: ListedServer[]) {
    const { patience, signal, model, parts } = this.context;
    const { status, entry } = this.server;
    if (status.state === 'error') throw Fault.from(status.failure);
    if (!listed) throw new Fault('process', `${entry.name} has stopped.`);
    await patience.waited(signal);
    const mostMs = parts.configuration.givenTimeoutMs ?? LONGEST_SILENCE_MS;
    const giveUp = () =>
      this.silence.abort(new Fault('network', `${model.name} said nothing for ${formatDuration(mostMs)}.`));
    if (mostMs > 0) this.silenceTimer = setTimeout(giveUp, mostMs);
    return this.deferred?.offer([listed]) ?? offerOf([listed]);
  }

  readonly standIn = async (call: ChatCall, item: JsonObject): Promise<Partial<ChatCall> | undefined> => {
    const { deferred, server, context } = this;
    this.stopListening();
    if (deferred && this.isSearch(call)) return { status: 'ok', parts: deferred.find(call.arguments) };
    if (!call.tool) return undefined;
    deferred?.refuseUnseen(call.name);
    if (isReadOnly(item)) return undefined;
    if (context.allow.includes(call.tool.key)) {
      server.mayHaveState = true;
      return undefined;
    }
    parseArguments(call.arguments);
    const invocation = { server, kind: 'tools', item, arguments: call.arguments } as const;
    const { issues } = await argumentVerdict(invocation, context.parts.services);
    if (issues.length > 0) throw brokenArguments(issues);
    return { status: 'skipped', parts: [textPart(NOT_RUN)] };
  };

  ending(): string | undefined {
    this.stopListening();
    if (this.outage) return this.outage.message;
    if (isDecided(this.evalCase, this.choices)) return 'The verdict was clear, so the model was not asked again.';
    const most = mostRequests(this.evalCase, this.server.client.as);
    return this.answers.length < most ? undefined : `Stopped at the limit of ${plural(most, 'request')}.`;
  }

  private stopListening(): void {
    clearTimeout(this.silenceTimer);
    this.silenceTimer = undefined;
  }

  private isSearch({ name }: ChatCall): boolean {
    return name === this.deferred?.search.name;
  }

  private get answers(): ChatMessage[] {
    return this.conversation.messages.slice(this.openingLength).filter(({ status }) => status !== 'failed');
  }

  private get calls(): ChatCall[] {
    return this.answers.flatMap(({ calls = [] }) => calls).filter((call) => !this.isSearch(call));
  }

  private get outage() {
    return this.calls.find(({ failure }) => OUTAGES.includes(failure?.side))?.failure;
  }

  private get choices(): (Choice & Trial['calls'][number])[] {
    return this.calls.map(({ tool, name, arguments: written, runId, status, failure }) => ({
      tool: tool?.key ?? name,
      arguments: compactJson(written),
      wasRun: runId !== undefined,
      wasSkipped: status === 'skipped' || undefined,
      refusal: runId !== undefined || status === 'skipped' ? undefined : (failure?.message ?? 'It was cut short.'),
    }));
  }

  private verdict(durationMs: number): Trial {
    const { answers, choices } = this;
    const last = answers.at(-1);
    const { reasons, confusions } = judge(this.evalCase, choices, last?.calls?.length ? undefined : last?.text);
    const brief = (text: string) => truncate(this.context.parts.secrets.hide(text), KEPT_LENGTH);
    return {
      id: this.conversation.id,
      passed: reasons.length === 0,
      reasons: reasons.map(brief),
      calls: choices.map(({ refusal: _, ...call }) => ({
        ...call,
        tool: brief(call.tool),
        arguments: brief(call.arguments),
      })),
      confusions: confusions.map(({ expected, chosen }) => ({ expected, chosen: chosen && brief(chosen) })),
      tokens: totalTokens(answers.map(({ usage: { input = 0, output = 0 } = {} }) => ({ tokens: { input, output } }))),
      durationMs,
    };
  }
}
