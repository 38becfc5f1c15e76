import { applyEdits, type FormattingOptions, findNodeAtLocation, getNodeValue, modify, type Node } from 'jsonc-parser';
import { asArray, asObject, isObject, type Json, type JsonPath, own, stringifyJson } from '../json.ts';
import type { InputDefinition } from './definition.ts';
import { FORMATS, type Format } from './formats.ts';
import { parseJsonc, parseJsoncTree } from './jsonc.ts';
import { serverMapPaths } from './server-maps.ts';

const COMMENT_OR_SPACE = String.raw`(?:\s|//[^\r\n]*|/\*[\s\S]*?\*/)*`;

function formattingOf(text: string): FormattingOptions {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  return { insertSpaces: !indent.startsWith('\t'), tabSize: indent.startsWith('\t') ? 4 : indent.length };
}

function nodeAt(text: string, path: JsonPath): Node | undefined {
  const tree = parseJsoncTree(text);
  return tree && findNodeAtLocation(tree, [...path]);
}

/** Of a name that is there twice, the first, which is also the one that runs and is edited. */
export function valueIn(text: string, path: JsonPath): Json | undefined {
  const node = nodeAt(text, path);
  return node && getNodeValue(node);
}

const cut = (text: string, start: number, end: number) => text.slice(0, start) + text.slice(end);

/** jsonc-parser's own removal takes the comments around a value with it, and may leave a stray comma. */
function removeValue(text: string, path: JsonPath): string {
  const value = nodeAt(text, path);
  const property = value?.parent?.type === 'property' ? value.parent : value;
  if (!property?.parent) return text;
  const commaAfter = ({ offset, length }: Node) => {
    const gap = new RegExp(COMMENT_OR_SPACE, 'y');
    gap.lastIndex = offset + length;
    gap.exec(text);
    return text[gap.lastIndex] === ',' ? gap.lastIndex : undefined;
  };
  const { offset, length } = property;
  const ownComma = commaAfter(property);
  let edited = cut(ownComma === undefined ? text : cut(text, ownComma, ownComma + 1), offset, offset + length);
  const lineStart = edited.lastIndexOf('\n', offset - 1) + 1;
  const emptyLine = /^[ \t]*\r?\n/.exec(edited.slice(lineStart));
  if (emptyLine) edited = cut(edited, lineStart, lineStart + emptyLine[0].length);
  const siblings = property.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const danglingComma = ownComma === undefined && previous ? commaAfter(previous) : undefined;
  return danglingComma === undefined ? edited : cut(edited, danglingComma, danglingComma + 1);
}

/** Sets one value, or removes it when undefined. Comments, indentation and line ends stay. */
export function setValue(text: string, path: JsonPath, value: unknown): string {
  if (value === undefined) return removeValue(text, path);
  // A file with comments only has no object to put the value in.
  const document = parseJsoncTree(text) ? text : `${text.trim() && `${text.trimEnd()}\n`}{}\n`;
  const formattingOptions = formattingOf(document);
  // jsonc-parser copies the whole text for each line that it formats, so it is given only a mark.
  const mark = crypto.randomUUID();
  const marked = applyEdits(document, modify(document, [...path], mark, { formattingOptions }));
  const at = marked.indexOf(`"${mark}"`);
  const margin = /^[ \t]*/.exec(marked.slice(marked.lastIndexOf('\n', at) + 1, at))?.[0];
  const lineStart = `${/\r\n|\n/.exec(marked)?.[0] ?? '\n'}${margin}`;
  const indent = formattingOptions.insertSpaces ? formattingOptions.tabSize : '\t';
  const written = stringifyJson(value, indent).replaceAll('\n', lineStart);
  return marked.slice(0, at) + written + marked.slice(at + mark.length + 2);
}

/** Changes only what differs between two values, so that the comments inside the rest stay. */
export function updateValue(text: string, path: JsonPath, before: Json | undefined, after: Json | undefined): string {
  if (before === after) return text;
  if (isObject(before) && isObject(after)) {
    const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])];
    return keys.reduce((edited, key) => updateValue(edited, [...path, key], own(before, key), own(after, key)), text);
  }
  if (Array.isArray(before) && Array.isArray(after)) {
    if (before.length <= after.length) {
      return after.reduce<string>(
        (edited, item, index) => updateValue(edited, [...path, index], before[index], item),
        text,
      );
    }
    const gone = before.findIndex((item, index) => item !== after[index]);
    return updateValue(removeValue(text, [...path, gone]), path, before.toSpliced(gone, 1), after);
  }
  return setValue(text, path, after);
}

export function renameProperty(text: string, path: JsonPath, name: string): string {
  const key = nodeAt(text, path)?.parent?.children?.[0];
  return key ? text.slice(0, key.offset) + JSON.stringify(name) + text.slice(key.offset + key.length) : text;
}

/** Adds the inputs whose ids the file does not have yet. */
export function addInputs(text: string, format: Format, inputs: InputDefinition[]): string {
  if (inputs.length === 0) return text;
  const path = [...FORMATS[format].root, 'inputs'];
  const existing = new Set(asArray(valueIn(text, path)).map((input) => asObject(input).id));
  // The input of an editor command is asked for like any other text.
  const written = inputs
    .filter(({ id }) => !existing.has(id))
    .map((input) => (input.type === 'command' ? { ...input, type: 'promptString' } : input));
  return written.reduce((edited, input) => setValue(edited, [...path, -1], input), text);
}

/** Adds a server with its inputs, or replaces the one of that name. */
export function putServer(text: string, format: Format, name: string, entry: Json, inputs: InputDefinition[] = []) {
  const [map = []] = serverMapPaths(parseJsonc(text), format);
  return addInputs(setValue(text, [...map, name], entry), format, inputs);
}
