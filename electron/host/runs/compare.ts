import { structuredPatch } from 'diff';
import { asArray, asObject, asString, type Json, stringifyJson, tryParseJson } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import type { Difference } from '#shared/run.ts';
import { opened } from '#shared/saved/snapshot.ts';

const DEADLINE_MS = 1000;
const MOST_LINES = 5000;

/** Text that is JSON is spread over lines, so that one changed value is one changed line. */
function spread(text: string): string {
  const value = opened(text);
  return asString(value) ?? stringifyJson(value, 2);
}

/** What a person reads in a response, without its id and `_meta`, which differ every time. */
function readable(response: string): string {
  const { result, error } = asObject(tryParseJson(response));
  const { content, contents, messages, _meta, ...fields } = asObject(result);
  const parts = [
    ...asArray(content),
    ...asArray(contents),
    ...asArray(messages)
      .map(asObject)
      .flatMap(({ role, content }) => [role, content]),
  ];
  const write = (part: Json | undefined) => spread(asString(asObject(part).text) ?? stringifyJson(part ?? null));
  const rest = Object.entries({ ...fields, ...(error !== undefined && { error }) }).map(
    ([name, value]) => `${name}: ${stringifyJson(value ?? null, 2)}`,
  );
  return `${[...parts.map(write), ...rest].join('\n')}\n`;
}

/** The lines that differ between two responses, with some around them. */
export const compareResponses = (older: string, newer: string): Difference =>
  Math.max(older.length, newer.length) > LIMITS.drawnBytes
    ? { tooLarge: true }
    : compareTexts(readable(older), readable(newer));

export function compareTexts(before: string, after: string): Difference {
  if (before === after) return { lines: [] };
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, timeout: DEADLINE_MS });
  const lines = patch?.hunks.flatMap(({ newStart, lines }) => [`@ line ${newStart}`, ...lines]);
  return lines && lines.length <= MOST_LINES ? { lines } : { tooLarge: true };
}
