import { applyEdits, type FormattingOptions, modify } from 'jsonc-parser';
import { asArray, asObject, type Json, type JsonPath, valueAt } from '../json.ts';
import type { Format, InputDefinition } from './definition.ts';
import { serverMapPaths } from './file.ts';
import { FORMATS } from './formats.ts';
import { parseJsonc } from './jsonc.ts';

function formattingOf(text: string): FormattingOptions {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  return { insertSpaces: !indent.startsWith('\t'), tabSize: indent.startsWith('\t') ? 4 : indent.length };
}

/** Sets one value, or removes it when undefined. Comments, indentation and line ends stay. */
export function setValue(text: string, path: JsonPath, value: unknown): string {
  // A file with comments only has no object to put the value in.
  const document = parseJsonc(text) === undefined ? `${text.trim() && `${text.trimEnd()}\n`}{}\n` : text;
  return applyEdits(document, modify(document, [...path], value, { formattingOptions: formattingOf(document) }));
}

/** Adds the inputs whose ids the file does not have yet. */
export function addInputs(text: string, format: Format, inputs: InputDefinition[]): string {
  const path = [...FORMATS[format].root, 'inputs'];
  const existing = new Set(asArray(valueAt(parseJsonc(text), path)).map((input) => asObject(input).id));
  return inputs
    .filter(({ id }) => !existing.has(id))
    .reduce((edited, input) => setValue(edited, [...path, -1], input), text);
}

/** Adds a server, or replaces the one of that name. */
export function putServer(text: string, format: Format, name: string, entry: Json): string {
  const [map = []] = serverMapPaths(parseJsonc(text), format);
  return setValue(text, [...map, name], entry);
}
