// The fields of the server form, read from an entry's text and written back into it.

import { isDeepStrictEqual } from 'node:util';
import type { Definition, NamedDefinition } from '#shared/config/definition.ts';
import { fromHost, toHost } from '#shared/config/dialects.ts';
import { addInputs, setValue, updateValue, valueIn } from '#shared/config/edit.ts';
import { FORM_FIELDS, readEntry, writeEntry } from '#shared/config/entry.ts';
import { FORMATS, type Format, hostFields } from '#shared/config/formats.ts';
import { moveSecretsToInputs } from '#shared/config/secrets.ts';
import type { ServerFields } from '#shared/contract.ts';
import { Fault, messageOf, orElse } from '#shared/failure.ts';
import { asObject, isObject, type JsonObject, type JsonPath } from '#shared/json.ts';
import type { ServerEntry } from '../config/entry.ts';
import { readTextFile } from '../storage/text-file.ts';

export function definitionOf(fields: ServerFields): Definition {
  try {
    return readEntry(asObject(fields));
  } catch (error) {
    throw new Fault('configuration', messageOf(error));
  }
}

export function placeOf({ name, source, path }: ServerEntry): { file: string; path: JsonPath } {
  if (!source.path || !path) throw new Fault('configuration', `"${name}" is in no file, so it cannot be edited.`);
  if (source.isReadOnly)
    throw new Fault('configuration', `The workbench does not rewrite ${source.path}, so nothing was changed.`, {
      hint: 'Use Show Configuration to edit its text, or disable the server.',
    });
  return { file: source.path, path };
}

export const rawEntry = (text: string, path: JsonPath) => asObject(valueIn(text, path));
export const formFields = (raw: JsonObject, format: Format = 'vscode') => {
  const definition = readEntry(fromHost(raw, format));
  const { type, ...written } = writeEntry(definition);
  const { watch = [] } = definition.dev ?? {};
  return {
    type,
    ...Object.fromEntries(FORM_FIELDS.map((field) => [field, written[field]])),
    dev: watch.length > 0 ? { watch } : undefined,
  } as ServerFields;
};

/** The fields of the form, as the file has them now. */
export function readFields(entry: ServerEntry): ServerFields {
  const { file, path } = placeOf(entry);
  try {
    return formFields(rawEntry(readTextFile(file) ?? '', path), entry.format);
  } catch (error) {
    throw new Fault('configuration', `${file}: ${messageOf(error)}`);
  }
}

export interface Edited {
  text: string;
  name?: string;
  /** The file that has the entry now. */
  movedTo?: string;
  answers?: Record<string, string>;
}

/** An empty `dev` would keep the server in dev mode, so it goes with its last field. */
function withWatch(text: string, entry: ServerEntry, watch: string[] | undefined): string {
  const { path } = placeOf(entry);
  const { label } = FORMATS[entry.format];
  if (watch && !hostFields(entry.format).includes('dev'))
    throw new Fault('configuration', `The ${label} format has no field for restarting on save.`, {
      hint: 'Use Copy to User File first, and pick .vscode/mcp.json.',
    });
  const { watch: written, ...others } = asObject(rawEntry(text, path).dev);
  if (!watch && Object.keys(others).length === 0) return setValue(text, [...path, 'dev'], undefined);
  return updateValue(text, [...path, 'dev', 'watch'], written, watch);
}

const ADDRESS_KEYS = ['httpUrl', 'url', 'serverUrl', 'baseUrl'];

/** Changes only the fields that differ, under the names that the entry has for them. */
function withChanges(text: string, entry: ServerEntry, before: ServerFields, after: ServerFields): string {
  const { format } = entry;
  const outer = placeOf(entry).path;
  // Cline's command line keeps these one level down.
  const path = isObject(rawEntry(text, outer).transport) ? [...outer, 'transport'] : outer;
  const raw = rawEntry(text, path);
  const addressKey = ADDRESS_KEYS.find((key) => key in raw);
  const [from = {}, to = {}] = [before, after].map(({ dev: _, ...fields }) => {
    const { type, ...written } = toHost(asObject(fields), format, { lose: () => {} });
    const named = Object.entries(written).map(([key, value]) => [
      (ADDRESS_KEYS.includes(key) && addressKey) || key,
      value,
    ]);
    return { ...Object.fromEntries(named), ...(('type' in raw || after.type === 'sse') && { type }) };
  });
  const needsType = before.type !== after.type && to.type === undefined && 'type' in raw;
  return updateValue(text, path, from, needsType ? { ...to, type: after.type } : to);
}

/** An entry may be written in a way that is read and not written. It is then left as it is. */
function confirmWritten(text: string, entry: ServerEntry, wanted: ServerFields): void {
  const written = orElse(undefined, () => formFields(rawEntry(text, placeOf(entry).path), entry.format));
  if (isDeepStrictEqual(written, wanted)) return;
  throw new Fault('configuration', `The form cannot write that into ${entry.source.label}, so nothing was changed.`, {
    hint: 'Use Show Configuration to edit its text.',
  });
}

/** Writes changed fields into an entry, with inputs in place of the secrets that are not to be left. */
export function withFields(text: string, entry: ServerEntry, fields: ServerFields, leftSecrets: Set<string>): Edited {
  const { path } = placeOf(entry);
  const raw = rawEntry(text, path);
  const edited: NamedDefinition = { ...entry, definition: definitionOf(fields) };
  const { definition, inputs, answers } = moveSecretsToInputs(edited, leftSecrets);
  const { variables, label } = FORMATS[entry.format];
  if (Object.keys(answers).length > 0 && variables !== 'vscode') {
    const hint = 'Take the value from an environment variable, or use Copy to User File first.';
    const problem = `That holds a secret, and the ${label} format has no inputs to keep it out of the file.`;
    throw new Fault('configuration', problem, { hint });
  }
  const [before, after] = [formFields(raw, entry.format), formFields(writeEntry(definition))];
  let result = withChanges(text, entry, before, after);
  if (!isDeepStrictEqual(before.dev, after.dev)) result = withWatch(result, entry, after.dev?.watch);
  confirmWritten(result, entry, after);
  const added = inputs.filter(({ id }) => id in answers);
  return { text: addInputs(result, entry.format, added), answers };
}
