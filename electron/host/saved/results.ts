import { createHash } from 'node:crypto';
import { MASK } from '#shared/config/secrets.ts';
import {
  asObject,
  isObject,
  type Json,
  type JsonObject,
  mapJsonStrings,
  pointerOf,
  pointerPath,
  valueAt,
} from '#shared/json.ts';
import type { Expectations } from '#shared/saved/format.ts';
import { opened, without } from '#shared/saved/snapshot.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { breathing } from '../waiting.ts';
import { TEMP_VARIABLE, withFolderVariable } from './folder-variable.ts';
import { withPlaceholdersOf } from './links.ts';

const LONGEST_DATA = 200;

/** What expectations look at: the result, or `{ error }`. */
export const subjectOf = ({ result, error }: JsonObject): JsonObject =>
  isObject(result) && error == null ? result : { error };

/** A secret cannot be written into a project. Its place is left out, and listed with those that were already. */
export function withoutSecrets(
  exact: Json,
  ignored: string[],
  { hide }: Secrets,
  isCopy = false,
): { snapshot: Json; ignore: string[] } {
  const places: string[] = [];
  mapJsonStrings(hide(exact), (text, _, path) => {
    if (text !== valueAt(exact, path) || (isCopy && text.includes(MASK))) places.push(pointerOf(path));
    return text;
  });
  return { snapshot: asObject(without(exact, places.map(pointerPath))), ignore: [...ignored, ...places] };
}

/** A result as it is kept: without what the protocol adds, with JSON text opened, and the same in any checkout. */
export function snapshotOf(subject: JsonObject, folder: string, tempFolder = ''): JsonObject {
  const { _meta, resultType: _, ttlMs: __, cacheScope: ___, ...kept } = subject;
  const portable = (text: string) =>
    withFolderVariable(withFolderVariable(text, tempFolder, undefined, TEMP_VARIABLE), folder);
  const normal = mapJsonStrings(kept, (text, key) => {
    const isBinary = (key === 'data' || key === 'blob') && text.length > LONGEST_DATA && /^[\w+/=\r\n-]+$/.test(text);
    if (isBinary) return `sha256:${createHash('sha256').update(text).digest('hex')}`;
    return key === 'text' ? mapJsonStrings(opened(text), portable) : portable(text);
  });
  return asObject(normal);
}

/** A result as it is compared with a step's snapshot, and as it replaces that. `steps` has the earlier results. */
export async function comparedWith(
  { snapshot, ignore = [] }: Expectations,
  subject: JsonObject,
  { folder, tempFolder, steps }: { folder: string; tempFolder?: string; steps: ReadonlyMap<string, JsonObject> },
): Promise<Json> {
  const breathe = breathing();
  const kept = snapshotOf(subject, folder, tempFolder);
  await breathe();
  const whole = withPlaceholdersOf(snapshot, kept, steps);
  await breathe();
  return asObject(without(whole, ignore.map(pointerPath)));
}
