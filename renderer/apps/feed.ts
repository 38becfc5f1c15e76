import { errorResult } from '#shared/apps/app.ts';
import { asObject, isObject } from '#shared/json.ts';
import type { Run } from '#shared/run.ts';

/** What an App is to be told of its tool call so far. All but the reason is JSON text. */
export interface Feed {
  /** Arguments that are still being written. */
  partial?: string;
  input?: string;
  result?: string;
  cancelled?: string;
}

export function feedOf(run: Run, response: string | undefined): Feed {
  const input = run.arguments;
  if (response === undefined) {
    const hasEnded = run.status !== 'running' && run.size === undefined;
    return { input, cancelled: hasEnded ? (run.failure?.message ?? 'The user cancelled the call.') : undefined };
  }
  const { result, error } = asObject(JSON.parse(response));
  return { input, result: isObject(result) ? JSON.stringify(result) : errorResult(String(asObject(error).message)) };
}
