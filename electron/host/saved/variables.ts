import { mayHoldSecret } from '#shared/config/secrets.ts';
import { Fault } from '#shared/failure.ts';
import { asString, type Json, type JsonObject, mapJsonStrings, stringifyJson } from '#shared/json.ts';
import type { Launcher } from '../launch/launcher.ts';
import type { InputAnswers } from '../secrets/answers.ts';
import type { Server } from '../servers/server.ts';
import { TEMP_VARIABLE, withNativePaths } from './folder-variable.ts';
import { linkedValue } from './links.ts';

/** `$${` is a literal `${`. */
const VARIABLE = /\$\$\{|\$\{([^{}]*)\}/g;

export interface Scope {
  answers: InputAnswers;
  launcher: Launcher;
  server: Server;
  folder: string;
  tempFolder?: string;
  /** The results of the earlier steps, by id. */
  steps: Map<string, JsonObject>;
  signal?: AbortSignal;
}

/** A variable has no value because the step that it names gave none. */
export class MissingValue extends Fault {}

async function valueFor(reference: string, scope: Scope): Promise<Json> {
  const { answers, launcher, server, folder, tempFolder, steps, signal } = scope;
  const [, kind, name = ''] = /^(env:|input:|steps\.)([^/]+)(\/.*)?$/s.exec(reference) ?? [];
  const refuse = (why: string) =>
    new (kind === 'steps.' ? MissingValue : Fault)('configuration', `\${${reference}} ${why}.`);
  if (reference === 'workspaceFolder') return folder;
  if (reference === 'tempFolder' && tempFolder) return tempFolder;
  if (kind === 'steps.') {
    const value = linkedValue(reference, steps);
    if (value === undefined) throw refuse(steps.has(name) ? "is not in that step's result" : 'names no earlier step');
    return value;
  }
  if (!kind) throw refuse('is not a known variable. Write $${ for a literal ${');
  const input = { id: name, type: 'promptString', description: 'A secret for a saved call', password: true } as const;
  const value = kind === 'env:' ? process.env[name] : await answers.obtain(launcher.asker(server.entry), input, signal);
  if (value === undefined) throw refuse('is not set');
  if (kind === 'input:' || mayHoldSecret(name)) server.secrets.add(value);
  return value;
}

/** A string that is one variable and nothing else takes that value's type. What is filled in is not read again. */
export async function expand<Value extends Json | undefined>(value: Value, scope: Scope): Promise<Value> {
  const references = new Set<string>();
  mapJsonStrings(value, (text) => {
    for (const [, reference] of text.matchAll(VARIABLE)) if (reference !== undefined) references.add(reference);
    return text;
  });
  const values = new Map<string | undefined, Json>([[undefined, '${']]);
  for (const reference of references) values.set(reference, await valueFor(reference, scope));
  return mapJsonStrings(value, (text) => {
    const whole = /^\$\{([^{}]*)\}$/.exec(text)?.[1];
    if (whole !== undefined) return values.get(whole);
    const { folder, tempFolder = '' } = scope;
    return withNativePaths(withNativePaths(text, tempFolder, undefined, TEMP_VARIABLE), folder).replace(
      VARIABLE,
      (_, reference) => asString(values.get(reference)) ?? stringifyJson(values.get(reference)),
    );
  }) as Value;
}
