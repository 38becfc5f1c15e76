// What more than one host does with the answer to a call.

import { truncate } from '#shared/format.ts';
import type { Basis, HostNote } from '#shared/hosts.ts';
import { rasterTypeOf } from '#shared/images.ts';
import {
  asArray,
  asObject,
  asString,
  isObject,
  type Json,
  type JsonObject,
  pointerPath,
  stringifyJson,
  tryParseJson,
  valueAt,
} from '#shared/json.ts';
import { oncePerObject } from '#shared/memo.ts';
import type { Exchange } from './facts.ts';
import { NEEDS_TASKS, needsTasks, notesOn, type Said } from './offer.ts';
import { type Shape, sdkResult } from './shapes.ts';

export const text = (value: string): JsonObject => ({ type: 'text', text: value });
export const textOf = (block: JsonObject) => asString(block.text) ?? '';

export const UNFORESEEN = '‹';
/** Stands for words of the host's own that cannot be foretold, such as a path or its validator's report. */
export const unforeseen = (gist: string) => `${UNFORESEEN}${gist}›`;
export const FILE = unforeseen('file');

/** The fields that a host's library knows, in the order that it writes them. */
export const known = (object: JsonObject, keys: string[]): JsonObject =>
  Object.fromEntries(keys.flatMap((key) => ((object[key] ?? null) === null ? [] : [[key, object[key]]])));

/** The start of a text, in whole characters. */
export const firstBytes = (whole: string, bytes: number) =>
  whole.slice(0, new TextEncoder().encodeInto(whole, new Uint8Array(Math.max(0, bytes))).read);

export const imageTypeOf = (base64: string) => rasterTypeOf(Buffer.from(base64.slice(0, 16), 'base64'));

const MOST_COMPARED = 300;

/** Whether a text has the values of some JSON, as far as a sample tells. */
function states(words: string, json: Json | undefined): boolean {
  const pending = [json];
  for (let compared = 0; pending.length > 0 && compared < MOST_COMPARED; ) {
    const value = pending.pop() ?? null;
    if (isObject(value) || Array.isArray(value)) pending.push(...Object.values(value).slice(0, MOST_COMPARED));
    else if (value !== null) {
      compared++;
      const written = stringifyJson(value);
      const forms = typeof value === 'string' ? [value, written.slice(1, -1)] : [written];
      if (!forms.some((form) => words.includes(form))) return false;
    }
  }
  return true;
}

const textsOf = (blocks: JsonObject[]) => blocks.filter(({ type }) => type === 'text').map(textOf);

// Most hosts ask these of the same result, which may be large.
const structuredJsonOf = oncePerObject(({ structuredContent }: JsonObject) => stringifyJson(structuredContent));
const repeatsItsTexts = oncePerObject((result: JsonObject) => {
  const json = structuredJsonOf(result);
  const texts = textsOf(asArray(result.content).map(asObject)).slice(0, MOST_COMPARED);
  return texts.every((each) => states(json, tryParseJson(each) ?? each.trim()));
});

export const PART_FIXES = {
  image: 'Send a PNG, JPEG, GIF or WebP.',
  other: 'Say in the text what the model needs of it.',
};

/** A result on its way to a model. */
export class Delivery {
  readonly result: JsonObject;
  readonly blocks: JsonObject[];
  /** The JSON-RPC error, if the answer is one. */
  readonly error?: { code: string; message: string; data?: Json };
  private readonly notes: HostNote[] = [];

  constructor(
    readonly exchange: Exchange,
    private readonly basis: Basis,
  ) {
    const { result, error } = exchange.response;
    this.result = asObject(result);
    this.blocks = asArray(this.result.content).map(asObject);
    if (isObject(error))
      this.error = { code: stringifyJson(error.code), message: asString(error.message) ?? '', data: error.data };
  }

  get toolName(): string {
    return asString(this.exchange.tool.name) ?? '';
  }

  get texts(): string[] {
    return textsOf(this.blocks);
  }

  get structuredJson(): string {
    return structuredJsonOf(this.result);
  }

  say(effect: HostNote['effect'], said: Said): void {
    this.notes.push(notesOn(this.basis)[effect](said));
  }

  /** Of one block. */
  sayOf(index: number, effect: HostNote['effect'], code: string, reason: string, fix = PART_FIXES.other): void {
    this.say(effect, { code, reason, fix, pointer: `/content/${index}` });
  }

  sayCut(reason: string): void {
    this.say('lost', { code: 'result-cut', reason, fix: 'Return less at a time, and say how to get the rest.' });
  }

  dropText(): void {
    if (this.texts.length === 0) return;
    this.say(repeatsItsTexts(this.result) ? 'routine' : 'lost', {
      code: 'text-dropped',
      reason: 'its model gets structuredContent in place of the text',
      fix: 'Put all that the model needs in structuredContent.',
      pointer: '/content',
    });
  }

  dropStructured(): void {
    const { structuredContent = null } = this.result;
    if (structuredContent === null) return;
    this.say(states(this.texts.join('\n'), structuredContent) ? 'routine' : 'lost', {
      code: 'structured-dropped',
      reason: 'its model gets the text, and not structuredContent',
      fix: 'Put all that the model needs in the text.',
      pointer: '/structuredContent',
    });
  }

  /** What the host finds wrong with the result's shape, for which it fails the call. */
  malformation(shape: Shape): string | undefined {
    const flaw = shape(this.exchange.response.result);
    if (!flaw) return undefined;
    const path = truncate(pointerPath(flaw.pointer).join('.'), 100) || 'result';
    this.say('lost', {
      code: 'invalid-result',
      reason: `it fails the call, as the answer has no valid ${path}`,
      fix: `Make ${path} ${flaw.wanted}.`,
      pointer: flaw.pointer,
    });
    return unforeseen(
      `${path} must be ${flaw.wanted}${valueAt(this.result, pointerPath(flaw.pointer)) === null ? ', not null' : ''}`,
    );
  }

  /** How the TypeScript SDK fails a result that breaks the tool's `outputSchema`. */
  outputFailure(): { code: number; message: string } | undefined {
    const { tool, outputIssues: [issue] = [] } = this.exchange;
    const { structuredContent, isError } = this.result;
    const isMissing = structuredContent === undefined;
    if (!isObject(tool.outputSchema) || (isMissing ? isError : !issue)) return undefined;
    this.say('lost', {
      code: 'off-schema',
      reason: `its model gets only an error, as the result ${isMissing ? 'has no structuredContent' : 'breaks the outputSchema'}`,
      fix: isError
        ? 'Leave structuredContent out of an error.'
        : 'Return structuredContent that fits the outputSchema.',
      pointer: '/structuredContent',
    });
    if (isMissing)
      return {
        code: -32600,
        message: `Tool ${this.toolName} has an output schema but did not return structured content`,
      };
    const how = unforeseen(`data${issue?.pointer} ${issue?.message}`);
    return { code: -32602, message: `Structured content does not match the tool's output schema: ${how}` };
  }

  /** What version 1 of the TypeScript SDK throws in place of the result. */
  sdk1Failure(checksTool = true): string | undefined {
    const thrown = (error?: { code: string | number; message: string }) =>
      error && `MCP error ${error.code}: ${error.message}`;
    if (checksTool && needsTasks(this.exchange.tool)) {
      this.say('lost', { ...NEEDS_TASKS, pointer: undefined });
      const advice = 'Use client.experimental.tasks.callToolStream() instead.';
      return thrown({ code: -32600, message: `Tool "${this.toolName}" requires task-based execution. ${advice}` });
    }
    return (
      thrown(this.error) ??
      this.malformation(sdkResult(false)) ??
      (checksTool ? thrown(this.outputFailure()) : undefined)
    );
  }

  /** For a host of which no more is known than that it gives the text, `structuredContent` in place of it, or both. */
  giving(what: 'text' | 'structured' | 'both') {
    const { error, result, blocks } = this;
    if (error) return this.done([text(error.message)], true);
    const isError = result.isError === true;
    if (what === 'text') this.dropStructured();
    if (what === 'text' || result.structuredContent === undefined) return this.done(blocks, isError);
    const json = text(this.structuredJson);
    if (what === 'both') return this.done([...blocks, json], isError);
    this.dropText();
    return this.done([json, ...blocks.filter(({ type }) => type !== 'text')], isError);
  }

  done(content: JsonObject[], isError = false) {
    return { content, isError, notes: this.notes };
  }
}
