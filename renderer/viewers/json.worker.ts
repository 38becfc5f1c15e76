// Takes JSON text in parts and then null. Answers with its value in pieces, each quick to parse, and then null.

import { stringifyJson, tryParseJson } from '#shared/json.ts';
import { piecesOf } from './json-pieces.ts';

const PIECE_SIZE = 2 ** 19;

let text = '';

addEventListener('message', ({ data }: MessageEvent<string | null>) => {
  if (data !== null) {
    text += data;
    return;
  }
  const value = tryParseJson(text);
  text = '';
  for (const { path, part } of piecesOf(value === undefined ? [] : [value], PIECE_SIZE))
    postMessage(typeof part === 'string' ? { path, part } : { path, json: stringifyJson(part) });
  postMessage(null);
});
