import { hash } from 'node:crypto';
import type { Database } from './database.ts';

/** A shorter text stays in its own row. */
const SHARED_LENGTH = 1000;
/** Each request to a model repeats the messages and the tools of the last one. */
const REPEATED_PARTS = /(?=\{"role":|"tools":\[)/;

/** SQL for a row's text, whether it is in that column or shared. */
export const wholeText = (column: string) => `iif(textIds IS NULL, ${column},
  (SELECT group_concat(text, '' ORDER BY part.key) FROM json_each(textIds) part JOIN texts ON texts.id = part.value))`;

/**
 * Keeps a long text once, however many rows have it, as a run and its line of traffic do. Returns the `textIds` for
 * one more such row, or null for a short text. A trigger removes a text with its last row.
 */
export function shareText({ sql }: Pick<Database, 'sql'>, text: string, isModelRequest = false): string | null {
  if (text.length < SHARED_LENGTH) return null;
  const idOf = (part: string) => {
    const digest = hash('sha256', part, 'buffer');
    const known = sql('UPDATE textUses SET uses = uses + 1 WHERE digest = ? RETURNING id').get(digest)?.id;
    if (known) return known;
    const id = sql('INSERT INTO textUses (digest, uses) VALUES (?, 1)').run(digest).lastInsertRowid;
    sql('INSERT INTO texts VALUES (?, ?)').run(id, part);
    return id;
  };
  if (!isModelRequest) return JSON.stringify([idOf(text)]);
  const parts = text.split(REPEATED_PARTS);
  // A row counts as one use, however often it has the part.
  const ids = new Map([...new Set(parts)].map((part) => [part, idOf(part)]));
  return JSON.stringify(parts.map((part) => ids.get(part)));
}
