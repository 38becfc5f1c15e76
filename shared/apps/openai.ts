// What ChatGPT's Apps say in keys of their own.

import { asArray, asObject, asString, type JsonObject } from '../json.ts';

export const SKYBRIDGE_MIME_TYPE = 'text/html+skybridge';
export const LONGEST_STATUS_TEXT = 64;

export const outputTemplateOf = (tool: JsonObject) => asString(asObject(tool._meta)['openai/outputTemplate']);

export const hasOpenAiKeys = ({ _meta }: JsonObject) =>
  Object.keys(asObject(_meta)).some((key) => key.startsWith('openai/'));

export const statusTextOf = (tool: JsonObject, when: 'invoking' | 'invoked') =>
  asString(asObject(tool._meta)[`openai/toolInvocation/${when}`])?.slice(0, LONGEST_STATUS_TEXT);

/** The types of the ways in which a user opens a tool's App without a model, in either dialect. */
export function entryPointsOf(tool: JsonObject): string[] {
  const meta = asObject(tool._meta);
  const declared = [meta.ui, meta['openai/ui']].flatMap((ui) => asArray(asObject(ui).entrypoints));
  return [...new Set(declared.flatMap((entry) => asString(asObject(entry).type) ?? []))];
}

/** These call the tool with no arguments, and show its App fullscreen. */
export const opensByItself = (tool: JsonObject) =>
  entryPointsOf(tool).some((type) => type === 'global' || type === 'thread');
