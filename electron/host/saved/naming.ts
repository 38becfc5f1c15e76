// The name that is proposed for a saved call. It comes from what was called, and never from the arguments.

import { unescape as percentDecoded } from 'node:querystring';
import { looksGenerated } from '../secrets/recognising.ts';

const LONGEST = 32;
const SEGMENTS_OF_A_URI = 2;

/** Windows keeps some names for its devices. */
export const isFileName = (name: string) =>
  /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_. -]{0,79}$/u.test(name) && !/^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(name);

const dashed = (text: string) => text.replace(/[^\p{L}\p{M}\p{N}_]+/gu, '-').replace(/^[-_\p{M}]+|[-_]+$/gu, '');

/** The end of a URI's path, without ids, variables, the query, a password and the file's extension. */
function tellingSegments(uri: string): string[] {
  const [address = ''] = uri.replace(/\{[^{}]*\}/g, '').split(/[?#]/);
  return address
    .replace(/\/\/[^/]*@/, '//')
    .replace(/\.[a-z][a-z\d]{0,4}$/i, '')
    .split(/[/:]+/)
    .map((segment) => percentDecoded(segment))
    .filter((segment) => /\p{L}/u.test(segment) && !looksGenerated(segment))
    .slice(-SEGMENTS_OF_A_URI);
}

/** Whole words from the start, as many as fit. */
function shortened(name: string): string {
  const [first = '', ...words] = name.split(/(?=[-_])|(?<=\p{Ll})(?=\p{Lu})/u);
  let short = [...first].slice(0, LONGEST).join('');
  for (const word of words) {
    if (short.length + word.length > LONGEST) break;
    short += word;
  }
  return dashed(short);
}

/** For a tool's or a prompt's name, or a URI, in which secrets are hidden already. A long one loses its prefixes first. */
export function shortName(key: string, isUri = false): string {
  const parts = (isUri ? tellingSegments(key) : key.split(/__|[./:]/)).map(dashed).filter(Boolean);
  while (parts.length > 1 && parts.join('-').length > LONGEST) parts.shift();
  const name = shortened(parts.join('-'));
  return isFileName(name) ? name : dashed(`${name} call`);
}
