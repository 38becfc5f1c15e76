// The SDK judges a skill's entry and files. It is handed what our own connection brought, so nothing is dropped unseen.

import type { Client } from '@modelcontextprotocol/client';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { parse } from 'yaml';
import { truncate } from '#shared/format.ts';
import { asArray, asObject, isString, type Json, type JsonObject, stringifyJson, valueAt } from '#shared/json.ts';
import { isSkillUri, SKILLS_EXTENSION } from '#shared/skills.ts';

export { DIRECTORY_MIME_TYPE, SKILL_LIMITS } from '@modelcontextprotocol/client/ext/skills';

/** The SDK knows no number that keeps its digits. */
const plain = (value: Json) => JSON.parse(stringifyJson(value));

function answeredWith(result: object): SkillsClient {
  const client = {
    getServerCapabilities: () => ({ extensions: { [SKILLS_EXTENSION]: {} } }),
    getNegotiatedProtocolVersion() {},
    request: async () => result,
    _readResource: async () => ({ result, cached: false }),
  };
  // Its own parser refuses some valid YAML.
  const parseFrontmatter = (text: string) => parse(text, { logLevel: 'error', prettyErrors: false });
  return new SkillsClient(client as unknown as Client, { skipInvalid: true, parseFrontmatter });
}

const FILE_FIELDS = { uri: isString, digest: isString, size: Number.isSafeInteger };

/** The SDK names a field without its value, and of a malformed manifest says only that it is invalid. */
function explained(entry: Json | undefined, reason: string): string {
  const came = (path: string) => {
    const value = valueAt(
      entry,
      path.split('.').map((step) => (/^\d+$/.test(step) ? Number(step) : step)),
    );
    return value === undefined ? 'is missing' : `is ${truncate(stringifyJson(value), 200)}`;
  };
  const [, path, said] = /^([\w.]+): (.*)/s.exec(reason) ?? [];
  if (path === undefined) return reason;
  if (path !== 'resources') return `${path} ${came(path)} (${said})`;
  const [wrong] = asArray(asObject(entry).resources).flatMap((file, index) =>
    Object.entries(FILE_FIELDS).flatMap(([field, fits]) =>
      fits(asObject(file)[field]) ? [] : `resources.${index}.${field}`,
    ),
  );
  return wrong
    ? `${wrong} ${came(wrong)} (each file needs a uri, a digest and a size in bytes)`
    : `resources ${came(path)} (it must be the files, or "dynamic")`;
}

/** Why each entry is invalid, if it is. */
export async function entryProblems(entries: Json[]): Promise<(string | undefined)[]> {
  // With a cursor, it asks for one page.
  const { invalid } = await answeredWith({ skills: plain(entries) }).list({ cursor: '' });
  const reasons = new Map(invalid.map(({ index, reason }) => [index, reason.split('; ')]));
  return entries.map((entry, index) => {
    const said = reasons.get(index)?.map((reason) => explained(entry, reason));
    return said && `The entry is invalid: ${truncate(said.join('; '), 2000)}.`;
  });
}

/** The one of `contents` that is this file of a valid entry. It rejects if that is not what the entry promises. */
export async function verifiedFile(entry: Json, uri: string, contents: Json[]): Promise<JsonObject> {
  const readable = contents
    .map(asObject)
    .filter((item) => isString(item.uri) && isString('text' in item ? item.text : item.blob));
  // The SDK validates the entry anew for each file, so the other files are left out of it.
  const { resources } = asObject(entry);
  const isNeeded = (file: Json) => asObject(file).uri === uri || isSkillUri(String(asObject(file).uri));
  const narrowed = { ...asObject(entry), resources: Array.isArray(resources) ? resources.filter(isNeeded) : resources };
  const { mimeType, text, bytes } = await answeredWith({ contents: readable }).read(plain(narrowed), uri);
  return { uri, mimeType, ...(text === undefined ? { blob: Buffer.from(bytes).toString('base64') } : { text }) };
}
