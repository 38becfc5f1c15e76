import { homedir } from 'node:os';
import path from 'node:path';
import { joinWords } from '#shared/config/command-line.ts';
import type { Definition, LaunchPreview, StdioDefinition } from '#shared/config/definition.ts';
import { MASK, mapSecrets } from '#shared/config/secrets.ts';
import { type Expansion, expandVariables, type VariableContext } from '#shared/config/variables.ts';
import { expandHome } from '../paths.ts';
import type { ServerEntry } from './entry.ts';

export type ResolvedStdio = StdioDefinition & { cwd: string };
export type ResolvedDefinition = ResolvedStdio | Exclude<Definition, StdioDefinition>;

export interface Resolution extends Expansion {
  definition: ResolvedDefinition;
}

/** Expands the variables of an entry and makes its paths absolute. */
export function resolveEntry(entry: ServerEntry, context: VariableContext): Resolution {
  const { definition, ...rest } = expandVariables(entry, context);
  if (definition.transport !== 'stdio') return { ...rest, definition };
  const folder = entry.owner?.path ?? homedir();
  const { command, args, cwd = '.', envFile } = definition;
  const resolved = {
    ...definition,
    command: expandHome(command),
    args: args.map(expandHome),
    cwd: path.resolve(folder, expandHome(cwd)),
    ...(envFile !== undefined && { envFile: path.resolve(folder, expandHome(envFile)) }),
  };
  return { ...rest, definition: resolved };
}

export function previewOf(definition: ResolvedDefinition): LaunchPreview {
  const masked = mapSecrets(definition, () => MASK);
  if (masked.transport !== 'stdio') return { transport: masked.transport, target: masked.url, headers: masked.headers };
  const { transport, command, args, cwd, env, envFile } = masked;
  return { transport, target: joinWords([command, ...args]), cwd, env, envFile };
}
