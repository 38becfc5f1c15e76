import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { formatBytes, formatCount, formatMebibytes, truncate } from '#shared/format.ts';
import { asArray, asObject, isObject, type Json, type JsonObject, stringifyJson } from '#shared/json.ts';
import { RPC_ERRORS } from '#shared/mcp.ts';
import { sameJson } from '#shared/schema/values.ts';
import { manifestOf, pathIn, SKILLS_EXTENSION, skillUriIn } from '#shared/skills.ts';
import { RpcError } from '../protocol/reply.ts';
import { entryProblems, SKILL_LIMITS } from '../protocol/skills-client.ts';
import { modernIssues } from '../protocol/spec-issues.ts';
import type { Server } from '../servers/server.ts';
import {
  ask,
  beyondManifest,
  DIRECTORY_READ,
  filesInFolder,
  isDynamic,
  listedFiles,
  readFile,
  readsDirectories,
  refusalOf,
  skillUrisAbove,
  spelled,
  unlisted,
  uriOf,
} from '../skills/files.ts';
import { checkHidden } from './item-rules.ts';
import type { Flag } from './schema-rules.ts';

const READ_AT_A_TIME = 8;
const RESERVED = 'io.modelcontextprotocol/';

/** For one skill, or without a key for the server. */
type FlagOf = (key?: string) => Flag;

const quoted = (value: Json | undefined) => (value === undefined ? 'missing' : truncate(stringifyJson(value), 200));

function checkDeclaration({ extensions, resources }: JsonObject, flag: Flag): void {
  const settings = asObject(extensions)[SKILLS_EXTENSION];
  const { directoryRead = false, ...others } = asObject(settings);
  const wrapper = Object.keys(others).find((key) => /^(config|settings|specVersion|id)$/.test(key));
  if (!isObject(settings)) flag('skill-capability', `It declares the extension as ${quoted(settings)}, not an object.`);
  if (typeof directoryRead !== 'boolean') flag('skill-capability', `directoryRead is ${quoted(directoryRead)}.`);
  if (wrapper) flag('skill-capability', `The extension has "${wrapper}". Its settings go directly under its name.`);
  if (resources == null) flag('skill-capability', 'It declares skills, and not resources.');
}

function checkMeta({ _meta }: JsonObject, flag: Flag): void {
  for (const key of Object.keys(asObject(_meta)).filter((key) => !/^[^/]+\.[^/]+\//.test(key)))
    flag('skill-reserved-key', `The key ${quoted(key)} in the _meta of SKILL.md has no prefix.`);
}

function checkEntry(entry: JsonObject, resource: JsonObject | undefined, flag: Flag): void {
  const [frontmatter, files] = [asObject(entry.frontmatter), asArray(entry.resources)];
  const bytes = files.reduce<number>((sum, file) => sum + Number(stringifyJson(asObject(file).size)), 0);
  if (files.length > SKILL_LIMITS.files)
    flag('skill-limit', `It has ${formatCount(files.length)} files, and hosts need take only ${SKILL_LIMITS.files}.`);
  if (bytes > SKILL_LIMITS.bytes)
    flag(
      'skill-limit',
      `It has ${formatBytes(bytes)}, and hosts need take only ${formatMebibytes(SKILL_LIMITS.bytes)}.`,
    );
  if (!uriOf(entry).startsWith('skill://')) flag('skill-uri', 'Its scheme is not skill://.');
  else if (!/^skill:\/\/[\w.~!$&'()*+,;=%-]+\//.test(uriOf(entry)))
    flag('skill-uri', 'Its first segment is not a plain host name.');
  for (const key of Object.keys(asObject(frontmatter.metadata)).filter((key) => key.startsWith(RESERVED)))
    flag('skill-reserved-key', `The key ${quoted(key)} in its metadata is reserved for MCP's extensions.`);
  checkHidden(frontmatter, flag, '/frontmatter');
  if (!resource) return;
  checkMeta(resource, flag);
  for (const field of ['name', 'description'].filter((field) => resource[field] !== frontmatter[field]))
    flag(
      'skill-resource',
      `As a resource, its ${field} is ${quoted(resource[field])}, not ${quoted(frontmatter[field])}.`,
    );
}

/** In any order of its files. */
const promiseOf = (entry: Json | undefined) => ({
  uri: uriOf(entry),
  frontmatter: asObject(entry).frontmatter,
  resources: Array.isArray(asObject(entry).resources)
    ? Object.fromEntries(
        asArray(asObject(entry).resources).map((file) => [uriOf(file), { ...asObject(file), _meta: undefined }]),
      )
    : asObject(entry).resources,
});

async function checkGet(server: Server, entry: Json, flag: Flag): Promise<void> {
  const result = await ask(server, 'skills/get', { uri: uriOf(entry) });
  const [listed, given] = [promiseOf(entry), promiseOf(result.skill)];
  const differing = (['uri', 'frontmatter', 'resources'] as const).filter((key) => !sameJson(listed[key], given[key]));
  if (differing.length > 0) flag('skill-get', `skills/get and skills/list differ in its ${differing.join(' and ')}.`);
  if (result.nextCursor !== undefined) flag('skill-get', 'The answer to skills/get has a nextCursor.');
  for (const { pointer, message } of server.connection?.rpc.envelope ? modernIssues(result, true) : [])
    flag('skill-get', `In the answer to skills/get, ${pointer.slice(1)} ${message}.`);
}

async function checkFolder(server: Server, entry: Json, told: string[], flag: Flag): Promise<void> {
  const files = await filesInFolder(server, uriOf(entry));
  const shown = new Set(files.map(spelled));
  for (const uri of manifestOf(entry).filter((uri) => !shown.has(spelled(uri))))
    flag('skill-directory', `${DIRECTORY_READ} does not lead to ${pathIn(uriOf(entry), uri)}.`);
  for (const uri of isDynamic(entry) ? [] : beyondManifest(entry, files).filter((uri) => !told.includes(uri)))
    flag('skill-unlisted-file', unlisted(entry, uri).message);
}

async function checkFiles(server: Server, entry: Json, flag: Flag): Promise<void> {
  for (const uri of new Set([uriOf(entry), ...manifestOf(entry)])) {
    const { fault, verified, contents } = await readFile(server, entry, uri);
    if (fault) flag(fault.code, fault.message);
    if (uri !== uriOf(entry) || !verified) continue;
    checkHidden(String(verified.text).replace(/^\uFEFF/, ''), flag, 'SKILL.md');
    checkMeta(asObject(contents[0]), flag);
    if (!/^text\/markdown\b/.test(String(verified.mimeType)))
      flag('skill-resource', `The type of SKILL.md is ${quoted(verified.mimeType)}, not "text/markdown".`);
  }
}

/** Why a request that must be refused as invalid was not. */
const wrongAnswer = (server: Server, method: string, uri: string) =>
  ask(server, method, { uri }).then(
    () => 'It gave a result.',
    (error) => (error instanceof RpcError && error.code === RPC_ERRORS.invalidParams ? undefined : refusalOf(error)),
  );

async function checkRefusals(server: Server, skill: Json | undefined, flag: Flag): Promise<void> {
  const unknown = await wrongAnswer(server, 'skills/get', skillUriIn(`skill://none-${randomUUID()}`));
  if (unknown) flag('skill-get', `skills/get of an unknown URI must fail with -32602. ${unknown}`);
  const ofFile = skill && readsDirectories(server) && (await wrongAnswer(server, DIRECTORY_READ, uriOf(skill)));
  if (ofFile) flag('skill-directory', `${DIRECTORY_READ} of a file must fail with -32602. ${ofFile}`);
}

/** The URIs by each skill that could hold them. */
function byFolder(uris: string[]): Map<string, string[]> {
  const folders = new Map<string, string[]>();
  for (const uri of uris)
    for (const key of skillUrisAbove(spelled(uri)))
      folders
        .set(key, folders.get(key) ?? [])
        .get(key)
        ?.push(uri);
  return folders;
}

/** The rules for skills. Without `fetches`, only those that their list can tell. */
export async function checkSkills(server: Server, fetches: boolean, flagOf: FlagOf): Promise<void> {
  checkDeclaration(server.connection?.capabilities ?? {}, flagOf());
  const list = server.catalog.skills;
  try {
    if (fetches || list.state?.cached !== false) await list.current();
  } catch (error) {
    return flagOf()('unanswered-capability', `It declares skills. ${refusalOf(error)}`);
  }
  const issues = server.connection?.rpc.envelope ? list.frames.flatMap((frame) => modernIssues(frame, true)) : [];
  for (const said of new Set(issues.map(({ pointer, message }) => `${pointer.slice(1)} ${message}`)))
    flagOf()('invalid-result', `In the answer to skills/list, ${said}.`);

  const skills = [...(await list.known())];
  const problems = await entryProblems(skills.map(([, entry]) => entry));
  await setImmediate();
  const resources = new Map((await listedFiles(server)).map((resource) => [uriOf(resource), resource]));
  const served = byFolder([...resources.keys()]);
  const names = new Map<unknown, string>();
  const valid = skills.flatMap(([key, entry], index) => {
    const [flag, problem, { name }] = [flagOf(key), problems[index], asObject(asObject(entry).frontmatter)];
    if (problem) flag('invalid-skill', problem);
    if (problem) return [];
    checkEntry(asObject(entry), resources.get(key), flag);
    if (names.has(name)) flag('skill-name-shared', `${names.get(name)} has this name too.`);
    else names.set(name, key);
    const extra = isDynamic(entry) ? [] : beyondManifest(entry, served.get(spelled(key)) ?? []);
    for (const uri of extra) flag('skill-unlisted-file', unlisted(entry, uri).message);
    return { key, entry, extra, found: [] as Parameters<Flag>[] };
  });
  if (!fetches) return;

  await checkRefusals(server, valid[0]?.entry, flagOf());
  const waiting = valid.values();
  async function fetchInTurn(): Promise<void> {
    for (const { entry, extra, found } of waiting) {
      const flag: Flag = (...finding) => void found.push(finding);
      await checkGet(server, entry, flag).catch((error) => flag('skill-get', refusalOf(error)));
      if (readsDirectories(server))
        await checkFolder(server, entry, extra, flag).catch((error) => flag('skill-directory', refusalOf(error)));
      await checkFiles(server, entry, flag);
    }
  }
  await Promise.all(Array.from({ length: READ_AT_A_TIME }, fetchInTurn));
  // In the order of the list, whichever was answered first.
  for (const { key, found } of valid) for (const finding of found) flagOf(key)(...finding);
}
