import { asObject, isObject, type JsonObject, stringifyJson } from '../json.ts';
import type { Run } from '../run.ts';

/** What an App is to be told of its tool call so far. All but the reason is JSON text. */
export interface Feed {
  /** Arguments that are still being written. */
  partial?: string;
  input?: string;
  result?: string;
  cancelled?: string;
}

/** How an App is told of a call that failed. */
export const errorResult = (text: string) => JSON.stringify({ isError: true, content: [{ type: 'text', text }] });

export const resultIn = ({ result, error }: JsonObject) =>
  isObject(result) ? stringifyJson(result) : errorResult(String(asObject(error).message));

export function feedOf(run: Run, response: string | undefined): Feed {
  const input = run.arguments;
  if (response === undefined) {
    const hasEnded = run.status !== 'running' && run.size === undefined;
    return { input, cancelled: hasEnded ? (run.failure?.message ?? 'The user cancelled the call.') : undefined };
  }
  return { input, result: resultIn(asObject(JSON.parse(response))) };
}
