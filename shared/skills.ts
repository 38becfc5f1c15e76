import { asArray, asObject, asString, type Json } from './json.ts';

export const SKILLS_EXTENSION = 'io.modelcontextprotocol/skills';

const INSTRUCTIONS = '/SKILL.md';

export const isSkillUri = (uri: string) => uri.endsWith(INSTRUCTIONS);

/** Whether a resource may be a skill's, though no list says so. */
export const looksLikeSkill = (uri: string) => /^skill:|\/SKILL\.md($|[?#])/i.test(uri);

export const skillUriIn = (folder: string) => folder + INSTRUCTIONS;

export const folderOf = (skillUri: string) =>
  isSkillUri(skillUri) ? skillUri.slice(0, -INSTRUCTIONS.length) : skillUri;

/** Short, and unlike its name, not shared with another skill of the server. */
export const skillLabel = (skillUri: string) => folderOf(skillUri).replace(/^skill:\/\//, '');

/** A file as its skill's instructions would name it. */
export const pathIn = (skillUri: string, uri: string) =>
  uri.startsWith(`${folderOf(skillUri)}/`) ? uri.slice(folderOf(skillUri).length + 1) : uri;

/** The URIs of an entry's files. A dynamic skill has none. */
export const manifestOf = (entry: Json | undefined) =>
  asArray(asObject(entry).resources).flatMap((file) => asString(asObject(file).uri) ?? []);

export interface SkillFault {
  /** Of the file. */
  uri: string;
  code: 'invalid-skill' | 'skill-mismatch' | 'skill-unlisted-file';
  message: string;
}

/** What opening a skill has shown. */
export interface SkillNotes {
  key: string;
  /** The files that its list does not tell of. */
  found: string[];
  faults: SkillFault[];
}

export interface OpenedSkill {
  entry: Json;
  isListed: boolean;
  /** Its SKILL.md comes first. */
  files: string[];
  /** With any, no model is given the skill. */
  faults: SkillFault[];
  /** Why its folders could not be listed. */
  directoryFailure?: string;
  /** What came for the file that was asked for, right or wrong. */
  contents: Json[];
}
