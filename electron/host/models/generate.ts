// Asks a model, and mends a request that it refuses for a reason that the user could do nothing about.

import { estimateTokens, formatCount } from '#shared/format.ts';
import { PROVIDER_APIS } from '#shared/models.ts';
import { type AskOptions, ask, type ModelReply } from './ask.ts';
import { isPastContext, Refusal } from './endpoint.ts';
import type { ModelAccess, Needs } from './models.ts';
import { describeOllamaModel } from './ollama.ts';
import { type ModelRequest, type Prompt, promptOf, type SentFile } from './prompt.ts';

const OLLAMA_DEFAULT_CONTEXT = 4096;
const FILES_TRIED_ALONE = 3;

const WANTS_RESPONSES = /\bv1\/responses|use 'max_completion_tokens' instead/i;
const ABOUT_REASONING = /signature|thinking.{0,20}block|block.{0,60}thinking|encrypted.content|type 'reasoning'/i;
const ABOUT_FILES = /image|vision|multimodal|media|\bpdf|\bfile|document/i;

/** The path is not served, or not in the API's format. LM Studio has only words for that. */
const isAbsent = ({ said, failure: { httpStatus = 0 } }: Refusal) =>
  ([200, 404, 405, 501].includes(httpStatus) && !/\bmodel\b/i.test(said)) || /unexpected endpoint/i.test(said);

/** Errors seldom say which file is meant. So the latest are tried alone, then the last message's, then all. */
function suspects(files: SentFile[]): SentFile[][] {
  const alone = files.slice(-FILES_TRIED_ALONE).map((file) => [file]);
  const groups = [...alone.reverse(), files.filter(({ turn }) => turn === files.at(-1)?.turn), files];
  const byHashes = new Map(groups.map((group) => [[...new Set(group.map(({ hash }) => hash))].join(), group]));
  return [...byHashes.values()].filter((group) => group.length > 0);
}

const refusing = (files: SentFile[], reason: string) => Object.fromEntries(files.map(({ hash }) => [hash, reason]));

/** The attempts at one answer. Each remedy changes the needs and says how, or has nothing more to offer. */
class Attempts {
  readonly access: ModelAccess;
  private readonly needs: Needs;
  /** What made it change to another API, which it does once. */
  private firstApiRefusal?: Refusal;
  private search?: { known: Needs['refusedFiles']; reason: string; groups: SentFile[][] };

  constructor(
    given: ModelAccess,
    private readonly request: ModelRequest,
    private readonly signal?: AbortSignal,
  ) {
    this.needs = { ...given.needs };
    this.access = { ...given, needs: this.needs };
  }

  /** Ollama refuses no file. One that its model cannot read is lost on the way. */
  async prompt(): Promise<Prompt> {
    const { access, needs, request } = this;
    const prompt = await promptOf(request, access);
    if (needs.provider !== 'ollama' || prompt.files.length === 0) return prompt;
    const { isBlind } = await this.description();
    const lost = prompt.files.filter(({ mediaType }) => isBlind || !mediaType.startsWith('image/'));
    const reason = isBlind ? 'Ollama says that it reads only text.' : 'Ollama takes no files but images.';
    needs.refusedFiles = { ...needs.refusedFiles, ...refusing(lost, reason) };
    return lost.length > 0 ? promptOf(request, access) : prompt;
  }

  async afterRefusal(refusal: Refusal, prompt: Prompt): Promise<string | undefined> {
    if (this.firstApiRefusal && (isAbsent(refusal) || WANTS_RESPONSES.test(refusal.said))) throw this.firstApiRefusal;
    if (!isPastContext(refusal.said))
      return this.changeApi(refusal) ?? this.dropReasoning(refusal, prompt) ?? this.dropFiles(refusal, prompt);
    const text = JSON.stringify(prompt.request, (key, value) => (key === 'data' ? undefined : value));
    return this.growContext(this.needs.contextTokens ?? OLLAMA_DEFAULT_CONTEXT, estimateTokens(text.length));
  }

  /** An answer that stops short of the limit that was asked for has filled the context. */
  async afterReply({ finishReason, usage: { input = 0, output = 0 } = {} }: ModelReply): Promise<string | undefined> {
    const isFull = finishReason === 'length' && output < (this.request.maxOutputTokens ?? Infinity);
    return isFull ? this.growContext(Math.max(input + output, this.needs.contextTokens ?? 0), 0) : undefined;
  }

  /** If this fails, so will the request itself, which is recorded and explained. */
  private description(): Promise<Partial<Awaited<ReturnType<typeof describeOllamaModel>>>> {
    return describeOllamaModel(this.access, this.signal).catch(() => ({}));
  }

  private async growContext(tooFew: number, estimate: number): Promise<string | undefined> {
    if (this.needs.provider !== 'ollama') return undefined;
    const { mostTokens = 0 } = await this.description();
    if (mostTokens <= tooFew) return undefined;
    // Each new size loads the model again, so it grows in large steps.
    this.needs.contextTokens = Math.min(mostTokens, 2 ** Math.ceil(Math.log2(1.5 * Math.max(tooFew, estimate))));
    return `with a context of ${formatCount(this.needs.contextTokens)} tokens`;
  }

  /** A gateway may stand for OpenAI under any name, and may pass on only chat completions. */
  private changeApi(refusal: Refusal): string | undefined {
    if (this.firstApiRefusal) return undefined;
    const { provider } = this.needs;
    const isUnserved = isAbsent(refusal) || /not supported with the Responses API/i.test(refusal.said);
    if (provider === 'compatible' && WANTS_RESPONSES.test(refusal.said)) this.needs.provider = 'openai';
    else if ((provider === 'openai' || provider === 'ollama') && isUnserved) this.needs.provider = 'compatible';
    else return undefined;
    this.firstApiRefusal = refusal;
    return `through ${PROVIDER_APIS[this.needs.provider]}`;
  }

  /** It may have been sealed for another account, or have had a secret hidden in it. */
  private dropReasoning({ said }: Refusal, { reasoning }: Prompt): string | undefined {
    if (reasoning.length === 0 || !ABOUT_REASONING.test(said)) return undefined;
    this.needs.refusedReasoning = [...this.needs.refusedReasoning, ...reasoning];
    return 'without the earlier reasoning';
  }

  private dropFiles({ said, failure: { httpStatus = 0 } }: Refusal, { files }: Prompt): string | undefined {
    const mayBeMeant = ABOUT_FILES.test(said) ? [0, 400, 404, 413, 415, 422, 500] : [400, 413, 415, 422];
    if (!mayBeMeant.includes(httpStatus) || /API key/i.test(said)) return undefined;
    const reason = `The endpoint had refused the request: ${said || `HTTP ${httpStatus}`}`;
    this.search ??= { known: this.needs.refusedFiles, reason, groups: suspects(files) };
    const group = this.search.groups.shift();
    if (!group) return undefined;
    this.needs.refusedFiles = { ...this.search.known, ...refusing(group, this.search.reason) };
    return `without ${group.map(({ mediaType }) => mediaType).join(', ')}`;
  }
}

/** One step of a model. What a refusal has taught is kept only once it has led to an answer. */
export async function generate(access: ModelAccess, request: ModelRequest, options: AskOptions): Promise<ModelReply> {
  const attempts = new Attempts(access, request, options.signal);
  // A model that never stops would fill any context, so only its first long answer makes that grow.
  let mayGrow = true;
  for (;;) {
    const prompt = await attempts.prompt();
    let remedy: string | undefined;
    try {
      const reply = await ask(attempts.access, prompt, options);
      Object.assign(access.needs, attempts.access.needs);
      remedy = mayGrow ? await attempts.afterReply(reply) : undefined;
      if (!remedy) return reply;
      mayGrow = false;
    } catch (error) {
      remedy = error instanceof Refusal ? await attempts.afterRefusal(error, prompt) : undefined;
      if (!remedy) throw error;
    }
    options.recorder.record({ kind: 'event', runId: options.runId, body: `Asking ${access.name} again, ${remedy}.` });
  }
}
