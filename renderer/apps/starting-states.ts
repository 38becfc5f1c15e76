// Preview states to start from, made of a real call.

import { errorResult, type Feed } from '#shared/apps/feed.ts';
import {
  asArray,
  asObject,
  compactJson,
  isObject,
  type Json,
  parseJson,
  stringifyJson,
  tryParseJson,
} from '#shared/json.ts';

const LONG = { items: 50, characters: 120, largestResult: 200_000 };
const COUNT = /(count|total|length)$|^(total|num)/i;
const PROSE = /(name|title|label|text|description|summary|message)$/i;

type Change = (value: Json, key: string) => Json;

const mapFields = (value: Json, change: Change): Json =>
  isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, field]) => [key, change(field ?? null, key)]))
    : value;

const hasList = (value: Json | undefined): boolean =>
  Array.isArray(value) || (isObject(value) && Object.values(value).some(hasList));

const withoutItems: Change = (value, key) =>
  Array.isArray(value) ? [] : typeof value === 'number' && COUNT.test(key) ? 0 : mapFields(value, withoutItems);
const withoutTexts: Change = (value) => (typeof value === 'string' ? '' : mapFields(value, withoutTexts));
const emptied: Change = (value, key) => (hasList(value) ? withoutItems : withoutTexts)(value, key);

const withLongTexts: Change = (value, key) => {
  if (typeof value !== 'string' || value === '') return mapFields(value, withLongTexts);
  return PROSE.test(key) ? value.padEnd(LONG.characters, ` ${value}`) : value;
};

/** Each copy has an id of its own, as the keys of a list need. */
const lengthened: Change = (value, key) => {
  if (isObject(value)) return mapFields(value, lengthened);
  if (!Array.isArray(value) || value.length === 0) return withLongTexts(value, key);
  return Array.from({ length: Math.max(value.length, LONG.items) }, (_, index) => {
    const [item = null, round] = [value[index % value.length], Math.floor(index / value.length)];
    return mapFields(index === 0 ? withLongTexts(item, key) : item, (field, name) => {
      if (round === 0 || !/^(id|key|uuid)$/i.test(name)) return field;
      return typeof field === 'number' ? field + round * 10_000 : `${field}-${round}`;
    });
  });
};

/** An App reads its data from the structured content, or from a text, which may be JSON. */
function changed(text: string, change: Change): string {
  const { content, structuredContent, ...rest } = asObject(parseJson(text));
  const blocks = asArray(content).map((block) =>
    mapFields(block, (field, key) => {
      if (key !== 'text') return field;
      const data = tryParseJson(String(field));
      return isObject(data) || Array.isArray(data) ? stringifyJson(change(data, '')) : change(field, key);
    }),
  );
  return stringifyJson({
    ...rest,
    content: blocks,
    structuredContent: structuredContent && change(structuredContent, ''),
  });
}

export const STARTING_STATES: Record<string, (real: Feed) => Feed> = {
  Empty: ({ input, result = '{}' }) => ({ input, result: changed(result, emptied) }),
  Error: ({ input }) => ({ input, result: errorResult('The tool failed.') }),
  Long: ({ input, result = '{}' }) => ({
    input,
    result: result.length > LONG.largestResult ? result : changed(result, lengthened),
  }),
  Streaming({ input = '{}' }) {
    const written = compactJson(input);
    return { partial: written.slice(0, Math.ceil(written.length * 0.6)) };
  },
};
