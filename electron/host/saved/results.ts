import { createHash } from 'node:crypto';
import { asObject, isObject, type Json, type JsonObject, pointerPath } from '#shared/json.ts';
import { mapJsonStrings, opened, without } from '#shared/saved/snapshot.ts';

export const FOLDER_VARIABLE = '${workspaceFolder}';
const LONGEST_DATA = 200;

/** What expectations look at: the result, or `{ error }`. */
export const subjectOf = ({ result, error }: JsonObject): JsonObject =>
  isObject(result) && error == null ? result : { error };

export const withFolderVariable = (text: string, folder: string) =>
  // Not the start of a longer name, nor a root so short that it is in every path.
  folder.length > 3
    ? text.split(folder).reduce((joined, rest) => joined + (/^[\w.-]/.test(rest) ? folder : FOLDER_VARIABLE) + rest)
    : text;

/** A result as it is kept: without what the protocol adds, with JSON text opened, and the same in any checkout. */
export function snapshotOf(subject: JsonObject, folder: string, ignored: string[] = []): Json {
  const { _meta, resultType: _, ttlMs: __, cacheScope: ___, ...kept } = subject;
  const portable = (text: string) => withFolderVariable(text, folder);
  const normal = mapJsonStrings(kept, (text, key) => {
    const isBinary = (key === 'data' || key === 'blob') && text.length > LONGEST_DATA && /^[\w+/=\r\n-]+$/.test(text);
    if (isBinary) return `sha256:${createHash('sha256').update(text).digest('hex')}`;
    return mapJsonStrings(key === 'text' ? opened(text) : text, portable);
  });
  return asObject(without(normal, ignored.map(pointerPath)));
}
