import { unescape as decoded } from 'node:querystring';
import { Fault, failureOf, messageOf } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import { asArray, asObject, asString, type Json, type JsonObject } from '#shared/json.ts';
import { folderOf, manifestOf, pathIn, SKILLS_EXTENSION, type SkillFault, skillUriIn } from '#shared/skills.ts';
import { readAllPages } from '../protocol/paging.ts';
import { RpcError, resultOf } from '../protocol/reply.ts';
import { TimedOut } from '../protocol/rpc.ts';
import { DIRECTORY_MIME_TYPE, SKILL_LIMITS, verifiedFile } from '../protocol/skills-client.ts';
import { invoke } from '../runs/invoke.ts';
import type { Server } from '../servers/server.ts';

export const DIRECTORY_READ = 'resources/directory/read';

const DEEPEST = 12;

export const uriOf = (item: Json | undefined) => asString(asObject(item).uri) ?? '';

/** The same for every way of writing one URI. */
export const spelled = (uri: string) => decoded(URL.canParse(uri) ? new URL(uri).href.replace(/#.*/s, '') : uri);

export const isWithin = (skillUri: string, uri: string) => spelled(uri).startsWith(`${folderOf(spelled(skillUri))}/`);

/** The SKILL.md of each skill that could hold a file. */
export function skillUrisAbove(uri: string): string[] {
  const [address = ''] = uri.split(/[?#]/);
  const slashes = [...address.matchAll(/(?<![:/])\//g)].slice(-DEEPEST);
  return slashes.map(({ index }) => skillUriIn(address.slice(0, index)));
}

export const ask = async (server: Server, method: string, params: JsonObject) =>
  resultOf(method, await server.request(method, params));

/** What the server refused, or answered wrongly. A connection that fails says nothing of a skill, and is thrown on. */
export function refusalOf(error: unknown): string {
  if (error instanceof RpcError || (failureOf(error).side === 'protocol' && !(error instanceof TimedOut)))
    return messageOf(error);
  throw error;
}

export const readsDirectories = ({ connection }: Server) =>
  asObject(asObject(connection?.capabilities.extensions)[SKILLS_EXTENSION]).directoryRead === true;

export interface ReadFile {
  contents: Json[];
  verified?: JsonObject;
  fault?: SkillFault;
}

/** Fetches a file of a valid entry, and compares it with that. */
export async function readFile(server: Server, entry: Json, uri: string): Promise<ReadFile> {
  const wrong = (message: string): SkillFault => ({ uri, code: 'skill-mismatch', message: truncate(message, 2000) });
  const path = pathIn(uriOf(entry), uri);
  let contents: Json[];
  try {
    const reply = await invoke({ server, kind: 'resources', item: { uri }, arguments: '{}' }, {});
    contents = asArray(resultOf('resources/read', reply).contents);
  } catch (error) {
    return { contents: [], fault: wrong(`${path} cannot be read. ${refusalOf(error)}`) };
  }
  return verifiedFile(entry, uri, contents).then(
    (verified) => ({ contents, verified }),
    (error) => {
      const said = messageOf(error).replace(`${uri} `, () => `${path} `);
      return { contents, fault: wrong(`${said.replace(/^the /, 'The ')}.`) };
    },
  );
}

/** The files in a skill's folder and below, by their names alone. */
export async function filesInFolder(server: Server, skillUri: string): Promise<string[]> {
  const [folders, files] = [new Set([folderOf(skillUri)]), [] as string[]];
  for (const uri of folders) {
    if (folders.size > SKILL_LIMITS.files)
      throw new Fault('protocol', `It has more than ${SKILL_LIMITS.files} folders.`);
    const { items } = await readAllPages({ method: DIRECTORY_READ, field: 'resources' }, (page) =>
      ask(server, DIRECTORY_READ, { uri, ...page }),
    );
    for (const child of items) {
      if (!isWithin(skillUri, uriOf(child)))
        throw new Fault('protocol', `${DIRECTORY_READ} of ${uri} gives "${uriOf(child)}", which is not in it.`);
      if (asObject(child).mimeType === DIRECTORY_MIME_TYPE) folders.add(uriOf(child).replace(/\/$/, ''));
      else files.push(uriOf(child));
    }
  }
  return files;
}

/** Those of the files that the entry does not name. */
export function beyondManifest(entry: Json, uris: string[]): string[] {
  const named = new Set([uriOf(entry), ...manifestOf(entry)].map(spelled));
  return uris.filter((uri) => !named.has(spelled(uri)) && named.add(spelled(uri)));
}

export const isDynamic = (entry: Json) => asObject(entry).resources === 'dynamic';

export const unlisted = (entry: Json, uri: string): SkillFault => ({
  uri,
  code: 'skill-unlisted-file',
  message: `${truncate(pathIn(uriOf(entry), uri), 200)} is in the skill's folder, and the entry does not list it.`,
});

/** The files that a server lists as plain resources. */
export async function listedFiles(server: Server): Promise<JsonObject[]> {
  const listed = await server.listed('resources').catch(() => []);
  return listed.map(asObject).filter(({ mimeType }) => mimeType !== DIRECTORY_MIME_TYPE);
}
