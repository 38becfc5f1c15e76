import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { parse as parseEnvFile } from 'dotenv';
import { type Definition, jsonOf, mapStrings, type StdioDefinition } from '#shared/config/definition.ts';
import { type Expansion, expandVariables, type VariableContext } from '#shared/config/variables.ts';
import { messageOf } from '#shared/failure.ts';
import type { JsonPath } from '#shared/json.ts';
import { expandHome, isInside } from '../paths.ts';
import { readTextFile } from '../storage/text-file.ts';
import type { ServerEntry } from './entry.ts';

export interface Resolution extends Expansion {
  /** What the `envFile` holds. */
  fileVariables?: Record<string, string>;
}

export const absolute = (folder: string, file: string) =>
  file.startsWith('${input:') ? file : path.resolve(folder, expandHome(file));

const isOptionFile = ([group, name]: JsonPath) =>
  (group === 'oauth' || group === 'tls') && String(name).endsWith('File');

const withOptionFiles = (definition: Definition, folder: string) =>
  mapStrings(definition, (text, field) => (isOptionFile(field) ? absolute(folder, text) : text));

/** Where a file that seems to be the project's really is, if a link leads out of the project. */
export function linkedOutside({ owner }: ServerEntry, file: string): string | undefined {
  if (!owner || !isInside(owner.path, file) || !fs.existsSync(file)) return undefined;
  const { native } = fs.realpathSync;
  return isInside(native(owner.path), native(file)) ? undefined : fs.realpathSync(file);
}

/** The same for each file that sign-in or TLS would read. */
export function linkedOptionFiles(entry: ServerEntry, definition: Definition): string[] {
  const found: string[] = [];
  mapStrings(definition, (text, field) => {
    const real = isOptionFile(field) && linkedOutside(entry, text);
    if (real) found.push(real);
    return text;
  });
  return found;
}

function withLocalPaths(definition: StdioDefinition, folder: string): StdioDefinition {
  return mapStrings({ ...definition, cwd: definition.cwd ?? '.' }, (text, [field, group]) => {
    if (field === 'cwd' || (field === 'sandbox' && group === 'filesystem')) return absolute(folder, text);
    return field === 'command' || field === 'args' ? expandHome(text) : text;
  });
}

function readEnvFile(file: string): Record<string, string> {
  const text = readTextFile(file);
  if (text === undefined) throw new Error(`The envFile ${file} does not exist.`);
  return parseEnvFile(text);
}

/** Whether what it resolves to may change with a file other than its own. */
export const readsOtherFiles = ({ definition, runOn }: ServerEntry) =>
  runOn.kind !== 'local' || /\{(file|config):|File":/.test(jsonOf(definition));

/** Expands the variables of an entry, makes its paths absolute and reads its `envFile`. */
export function resolveEntry(entry: ServerEntry, context: VariableContext): Resolution {
  const { owner, runOn } = entry;
  const expansion = expandVariables(entry, context);
  const folder = owner?.path ?? homedir();
  if (expansion.definition.transport !== 'stdio')
    return { ...expansion, definition: withOptionFiles(expansion.definition, folder) };
  // The paths of a server that runs elsewhere are that machine's.
  const definition = runOn.kind === 'local' ? withLocalPaths(expansion.definition, folder) : expansion.definition;
  if (definition.envFile === undefined || definition.envFile.includes('${input:')) return { ...expansion, definition };
  const envFile = absolute(folder, definition.envFile);
  const resolved = { ...expansion, definition: { ...definition, envFile } };
  try {
    return { ...resolved, fileVariables: readEnvFile(envFile) };
  } catch (error) {
    const problem = {
      code: 'unreadable-env-file',
      level: 'error',
      path: ['envFile'],
      message: messageOf(error),
    } as const;
    return { ...resolved, problems: [...expansion.problems, problem] };
  }
}

/** The definition with the variables of its `envFile` written into it. */
export const withFileVariables = ({ definition, fileVariables }: Resolution): Definition =>
  definition.transport === 'stdio' && fileVariables
    ? { ...definition, env: { ...fileVariables, ...definition.env } }
    : definition;
