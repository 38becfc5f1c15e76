import { isDeepStrictEqual } from 'node:util';
import { Fault } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import type { Json, JsonObject } from '#shared/json.ts';
import { looksLikeSkill, manifestOf, type OpenedSkill, type SkillFault, skillLabel } from '#shared/skills.ts';
import { RpcError } from '../protocol/reply.ts';
import { entryProblems } from '../protocol/skills-client.ts';
import type { Server } from '../servers/server.ts';
import {
  ask,
  beyondManifest,
  filesInFolder,
  isDynamic,
  isWithin,
  listedFiles,
  type ReadFile,
  readFile,
  readsDirectories,
  refusalOf,
  skillUrisAbove,
  spelled,
  unlisted,
  uriOf,
} from './files.ts';

interface Held {
  key: string;
  entry: Json;
  isListed: boolean;
  problem?: string;
}

/** A skill's entry, by its key in the list or by its URI alone. */
async function entryOf(server: Server, wanted: string): Promise<Held> {
  server.dev.catchUp();
  await server.start();
  if (!server.offers('skills')) throw new Fault('configuration', 'The server does not declare the Skills extension.');
  const list = server.catalog.skills;
  // A server that cannot list its skills may still give one.
  if (list.state?.cached !== false) await list.current().catch(refusalOf);
  const listed = list.state?.cached === false ? await list.known() : new Map<string, Json>();
  const uri = spelled(uriOf(listed.get(wanted)) || wanted);
  const copies = [...listed].filter(([key, entry]) => key === wanted || spelled(uriOf(entry)) === uri);
  const [key, entry] = copies.find(([key]) => key === wanted) ?? copies[0] ?? [];
  if (key !== undefined && entry !== undefined) {
    const others = copies.flatMap(([other, copy]) => (other === key ? [] : [copy]));
    return { key, entry, isListed: true, problem: (await entryProblems([entry, ...others]))[0] };
  }
  const { skill = null } = await ask(server, 'skills/get', { uri: wanted });
  const isOther = spelled(uriOf(skill)) !== uri && `skills/get gave the entry of ${uriOf(skill)} in its place.`;
  const problem = (await entryProblems([skill]))[0] ?? (isOther || undefined);
  return { key: wanted, entry: skill, isListed: false, problem };
}

type Inspected = OpenedSkill & Pick<ReadFile, 'verified'>;

async function inspect(server: Server, { key, entry, isListed, problem }: Held, file?: string): Promise<Inspected> {
  const notes = server.skillNotes.of(key);
  const skillUri = uriOf(entry);
  if (problem) {
    const faults: SkillFault[] = [{ uri: key, code: 'invalid-skill', message: problem }];
    notes.update([], faults);
    return { entry, isListed, files: [], faults, contents: [] };
  }
  const listing = readsDirectories(server) ? await filesInFolder(server, skillUri).catch(refusalOf) : [];
  const [inFolder, directoryFailure] = typeof listing === 'string' ? [[], listing] : [listing];
  const asResources = (await listedFiles(server)).map(uriOf).filter((uri) => isWithin(skillUri, uri));
  const extra = beyondManifest(entry, [...inFolder, ...asResources]);
  const promised = [...new Set([skillUri, ...manifestOf(entry)])];
  const files = [...promised, ...extra];
  const readable = isDynamic(entry) ? files : promised;
  const wanted = files.find((uri) => spelled(uri) === spelled(file ?? skillUri)) ?? file ?? skillUri;
  const mayRead = readable.includes(wanted) || (isDynamic(entry) && isWithin(skillUri, wanted));

  const read = async (uri: string) => {
    const outcome = await readFile(server, entry, uri);
    if (outcome.fault) notes.mismatches.set(uri, outcome.fault);
    else notes.mismatches.delete(uri);
    return outcome;
  };
  const { contents, verified, fault }: ReadFile = mayRead ? await read(wanted) : { contents: [] };
  // A file that has failed counts against the skill until it is seen to be right.
  for (const uri of readable) if (uri !== wanted && notes.mismatches.has(uri)) await read(uri);
  const faults = [
    ...readable.flatMap((uri) => notes.mismatches.get(uri) ?? []),
    ...(isDynamic(entry) ? [] : extra.map((uri) => unlisted(entry, uri))),
  ];
  notes.update(isListed ? extra : files, faults);
  // One that only the caller named is no fault of the skill.
  if (!verified && !files.includes(wanted))
    throw new Fault(
      'protocol',
      `${truncate(wanted, 200)} is no file of the skill. ${fault?.message ?? 'Its entry does not list it.'}`,
    );
  return { entry, isListed, files, faults, directoryFailure, contents, verified };
}

/** Fetches one file of a skill, by default its SKILL.md, and verifies it. */
export async function openSkill(server: Server, key: string, file?: string): Promise<Inspected> {
  const held = await entryOf(server, key);
  const opened = await inspect(server, held, file);
  if (opened.faults.length === 0 || !held.isListed) return opened;
  // No notification says that a file has changed, so the entry may merely be old.
  await server.catalog.skills.refreshIfStale();
  const now = await entryOf(server, key);
  return isDeepStrictEqual(now, held) ? opened : inspect(server, now, file);
}

export interface LoadedFile {
  skillUri: string;
  /** As `resources/read` has it. */
  file: JsonObject;
  isDynamic: boolean;
}

/** A file that a model may be given. The skill's SKILL.md is verified first, and nothing more is read if it fails. */
export async function loadSkill(server: Server, key: string, file?: string): Promise<LoadedFile> {
  if (file !== undefined && file !== key) await loadSkill(server, key);
  const { entry, faults, verified } = await openSkill(server, key, file);
  if (verified && faults.length === 0) return { skillUri: uriOf(entry), file: verified, isDynamic: isDynamic(entry) };
  throw new Fault('protocol', `No model is given the skill ${truncate(skillLabel(key), 200)}. ${faults[0]?.message}`, {
    hint: 'Open the skill to see what came.',
  });
}

/** The skills in whose folders a resource lies, the innermost last. */
export async function skillsHolding(server: Server, uri: string): Promise<string[]> {
  const list = server.catalog.skills;
  if (server.running) await server.listed('skills').catch(refusalOf);
  const known = [...(await list.known())].flatMap(([key, entry]) => {
    const isNamed = manifestOf(entry).includes(uri) || uriOf(entry) === uri;
    return isNamed || isWithin(uriOf(entry), uri) ? key : [];
  });
  const keys = new Set([...known, ...server.skillNotes.keys.filter((key) => isWithin(key, uri))]);
  // A list may be partial, so what looks like a skill's is asked about.
  if (keys.size === 0 && looksLikeSkill(uri)) {
    await server.start();
    for (const key of skillUrisAbove(uri)) {
      const answer = await ask(server, 'skills/get', { uri: key }).catch((error) => {
        if (!(error instanceof RpcError)) throw error;
      });
      if (answer) keys.add(key);
    }
  }
  return [...keys].sort((a, b) => a.length - b.length);
}
