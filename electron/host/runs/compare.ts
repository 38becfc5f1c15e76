import { structuredPatch } from 'diff';
import { asArray, asObject, asString, type Json, type JsonObject, stringifyJson, tryParseJson } from '#shared/json.ts';
import type { Difference } from '#shared/run.ts';
import { hiddenPlaces, opened, repeatedInBoth } from '#shared/saved/snapshot.ts';

const DEADLINE_MS = 2000;
const MOST_CHANGED_LINES = 50_000;
const MOST_PLACES = 20;

/** Text that is JSON is spread over lines, so that one changed value is one changed line. */
function spread(text: string): string {
  const value = opened(text);
  return asString(value) ?? stringifyJson(value, 2);
}

/** What a person reads in a response, without its id and `_meta`, which differ every time. */
export function readable(response: Json | undefined): string {
  const { result, error } = asObject(response);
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

/** The lines that differ between two responses, with some around them. Dots in a stored one are never "the same". */
export function compareResponses(older: string, newer: string): Difference {
  const hiddenAt = [...new Set([older, newer].flatMap((response) => hiddenPlaces(response)))].slice(0, MOST_PLACES);
  const [before, after] = [asObject(tryParseJson(older)), asObject(tryParseJson(newer))];
  const repeated = repeatedInBoth(before.result, after.result);
  const saidOnce = (response: JsonObject) => {
    const content = asArray(asObject(response.result).content).filter((_, index) => !repeated.includes(index));
    return readable({ ...response, result: { ...asObject(response.result), content } });
  };
  const difference = compareTexts(saidOnce(before), saidOnce(after));
  return hiddenAt.length > 0 && 'lines' in difference ? { ...difference, hiddenAt } : difference;
}

export function compareTexts(before: string, after: string): Difference {
  if (before === after) return { lines: [] };
  const patch = structuredPatch('', '', before, after, '', '', { context: 3, timeout: DEADLINE_MS });
  const lines = patch?.hunks.flatMap(({ newStart, lines }) => [`@ line ${newStart}`, ...lines]);
  const changed = lines?.filter((line) => /^[+-]/.test(line)).length ?? 0;
  return lines && changed <= MOST_CHANGED_LINES ? { lines } : { tooLarge: true };
}
