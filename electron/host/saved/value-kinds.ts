// Tells an id, a time and a duration from other values, by their form and by the words around them.

import type { JsonPath } from '#shared/json.ts';
import { isIdName } from './links.ts';
import { remembering } from './remembering.ts';

const UUID = /^([a-z]+[_-])?[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const DATE = String.raw`\d{4}-\d\d-\d\d`;
const CLOCK = String.raw`\d\d?:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?`;
const TIME = new RegExp(`^${DATE}([T ]${CLOCK})?$`);
const TIME_OF_DAY = new RegExp(`^${CLOCK}$`);
/** A variable is matched only to be passed over. */
const WORD = new RegExp(
  String.raw`\$\{[^{}]*\}|${DATE}(?:T${CLOCK})?|${CLOCK}|\d+(?:\.\d+)?(?= ?ms\b)|\d+\.\d+|\w[\w-]*`,
  'g',
);
const DAY_MS = 86_400_000;
const WRAPPER =
  /^(structured|content|text|result|item|data|value|row|record|entry|match|hit|created|updated|found|argument|elicitation|number)$/;
const MAKING = /^(create|add|new|insert|make|save|post|open|start|begin|register|upload|submit|place|book|send)$/;
const VERB = /^(get|list|read|fetch|find|search|show|update|edit|set|delete|remove|count|sum|total|all|by|to|mcp)$/;
const RELATION = /^(parent|child|source|target|from|other)$/;

const singular = (word: string) => word.replace(/ies$/, 'y').replace(/(?<=ch|sh|x)es$|(?<=[^s])s$/, '');
/** Each row of a list has the same names. */
const wordsOf = remembering((name: string) =>
  (name.match(/[A-Z]?[a-z]+|[A-Z]+/g) ?? []).map((word) => singular(word.toLowerCase())),
);
const isNoun = (word: string) => ![WRAPPER, MAKING, VERB, RELATION].some((kind) => kind.test(word)) && !isIdName(word);

/** What a name is about: "note" in list_notes, noteId and notes://7. */
export const nounsOf = remembering((name: string) => wordsOf(name).filter(isNoun));

export const isMaking = (tool: string) => wordsOf(tool).some((word) => MAKING.test(word));

export const isListing = (tool: string) => wordsOf(tool).some((word) => /^(list|search|find|query|all)$/.test(word));

export const isReading = (tool: string) =>
  !isMaking(tool) && (isListing(tool) || wordsOf(tool).some((word) => /^(get|read|show|fetch|view)$/.test(word)));

/** That of the field which a value is, or is an item of. */
export const nameAt = (path: JsonPath) => path.findLast((key) => typeof key === 'string') ?? '';

/** It cannot turn up twice by chance. */
export const isDistinctive = (text: string) =>
  text.length >= 6 && /\d/.test(text) && /[a-z]/i.test(text) && /^[\w+/=.-]{6,200}$/.test(text) && !TIME.test(text);

export const isUuid = (text: string) => UUID.test(text);

/** Its value is made to be handed back. */
export const isHandleName = remembering((name: string) =>
  /^(slug|key|handle|cursor|token|uri|url|path|ref|code)$/.test(wordsOf(name).at(-1) ?? ''),
);

const isNear = (text: string, now: number) =>
  (TIME.test(text) ? [Date.parse(text)] : [Number(text), Number(text) * 1000]).some(
    (time) => Math.abs(time - now) < 2 * DAY_MS,
  );

const changingByName = remembering((name: string) => {
  const words = wordsOf(name).join(' ');
  if (/\b(timestamp|(created|updated|modified)( at| on| time)?|ed at|mtime)$|ed at$/.test(words)) return 'time';
  if (/^(pid|process id)$/.test(words)) return 'process';
  return /\b(elapsed|took|latency|uptime)\b|^duration( m)?$|(time|duration) m$/.test(words) ? 'duration' : '';
});

/** What a field is, if it changes by itself and is no id. */
export function changingField(name: string, text: string, now: number): string | undefined {
  if (!/\d/.test(text)) return undefined;
  return isNear(text, now) ? 'time' : changingByName(name) || undefined;
}

export interface Word {
  word: string;
  before: string;
  after: string;
}

export const replaceWords = (text: string, change: (word: Word) => string | undefined) =>
  text.replace(WORD, (word, at: number) => {
    if (word.startsWith('${')) return word;
    const [before, end] = [text.slice(Math.max(0, at - 60), at), at + word.length];
    return change({ word, before, after: text.slice(end, end + 20) }) ?? word;
  });

/** The same for a word in a text. */
export function changingWord({ word, after }: Word, now: number): string | undefined {
  if (!/\d/.test(word)) return undefined;
  if (isNear(word, now) || TIME_OF_DAY.test(word)) return 'time';
  return /^[\d.]+$/.test(word) && /^ ?ms\b/.test(after) ? 'duration' : undefined;
}

/** What a word is the id of, if the text says that it is one: "note 7", "notes/7", "#7", "id: 7", "[7]". */
export function idNouns({ word, before, after }: Word, known: ReadonlySet<string>): string[] | undefined {
  if (!/\d/.test(word) || /[.:]/.test(word) || TIME.test(word) || /^ ?(ms\b|%)/.test(after)) return undefined;
  const [, name = '', gap = ''] = /([A-Za-z_]*)([^\w\n]{0,4})$/.exec(before) ?? [];
  const nouns = nounsOf(name).filter((noun) => known.has(noun));
  if (isIdName(name) || /[#[]$/.test(gap)) return nouns;
  if (/^[ *-]*$/.test(before.split('\n').at(-1) ?? '') && after.startsWith(': ')) return [];
  if (/^(created|added|saved|inserted)( as)? $/i.test(before) && !/^ \w/.test(after)) return [];
  // "notes: 3" is a count.
  const isNamed = gap.endsWith('/') || (singular(name) === name && gap.includes(' ') && !/[.,;]/.test(gap));
  return nouns.length > 0 && isNamed ? nouns : undefined;
}
