// What the hosts' MCP libraries accept as a tool and as a result. Each is stricter than the wire shows.

import { asObject, isObject, type Json, own, pointerSegment, RawJson } from '#shared/json.ts';

/** Where a value is not of its shape, and what it should be there. */
export interface Flaw {
  pointer: string;
  wanted: string;
}
export type Shape = (value: Json | undefined) => Flaw | undefined;
type Fields = Record<string, Shape>;

const is =
  (wanted: string, test: (value: Json | undefined) => boolean): Shape =>
  (value) =>
    test(value) ? undefined : { pointer: '', wanted };
const under = (key: string | number, flaw?: Flaw) => flaw && { ...flaw, pointer: pointerSegment(key) + flaw.pointer };

const anything: Shape = () => undefined;
const string = is('a string', (value) => typeof value === 'string');
const boolean = is('true or false', (value) => typeof value === 'boolean');
const number = is('a number', (value) => typeof value === 'number' || value instanceof RawJson);
const object = is('an object', isObject);
const array = is('an array', Array.isArray);
const oneOf = (...words: string[]) =>
  is(words.map((word) => `"${word}"`).join(' or '), (value) => words.some((word) => word === value));

const each =
  (container: Shape, shape: Shape): Shape =>
  (value) => {
    const flaw = container(value);
    if (flaw) return flaw;
    for (const [key, child] of Object.entries(value ?? {})) if (shape(child)) return under(key, shape(child));
    return undefined;
  };

/** Makes shapes of objects, for a library that takes null for "left out" or one that does not. */
const objectsWhere =
  (nullIs: 'absent' | 'wrong') =>
  (required: Fields, optional: Fields = {}): Shape => {
    const fields = Object.entries({ ...required, ...optional });
    return (value) => {
      if (!isObject(value)) return object(value);
      for (const [key, shape] of fields) {
        const isAbsent = value[key] === undefined || (value[key] === null && nullIs === 'absent');
        const flaw = isAbsent && key in optional ? undefined : shape(value[key]);
        if (flaw) return under(key, flaw);
      }
      return undefined;
    };
  };
const [strict, lenient] = [objectsWhere('wrong'), objectsWhere('absent')];
type Objects = typeof strict;

const strings = each(array, string);
const icons = (fields: Objects) =>
  each(array, fields({ src: string }, { mimeType: string, sizes: strings, theme: oneOf('light', 'dark') }));
const execution = (fields: Objects) => fields({}, { taskSupport: oneOf('required', 'optional', 'forbidden') });
const HINTS = { readOnlyHint: boolean, destructiveHint: boolean, idempotentHint: boolean, openWorldHint: boolean };

const tool = (fields: Objects, inputSchema: Shape, more: Fields) =>
  fields(
    { name: string, inputSchema },
    {
      ...{ title: string, description: string, _meta: object },
      ...{ icons: icons(fields), annotations: fields({}, { title: string, ...HINTS }), ...more },
    },
  );

const anyObject = is('an object, if only {}', (value) => isObject(value) || Array.isArray(value));
/** "SDK 1" is version 1 of the TypeScript SDK, which Gemini CLI and OpenCode are built on. */
export const SDK_1_SCHEMA = strict(
  { type: oneOf('object') },
  { properties: each(object, anyObject), required: strings },
);
export const sdk1Tool = (outputSchema = anything) =>
  tool(strict, SDK_1_SCHEMA, { outputSchema, execution: execution(strict) });

export const CODEX_TOOL = tool(lenient, object, { outputSchema: object });

export const claudeCodeTool = (isModern: boolean) =>
  tool(
    lenient,
    lenient(
      { type: oneOf('object') },
      { properties: object, required: strings, $schema: isModern ? string : anything },
    ),
    { outputSchema: object, execution: isModern ? anything : execution(lenient) },
  );

function block(
  fields: Objects,
  { bytes, priority, lastModified }: Record<'bytes' | 'priority' | 'lastModified', Shape>,
) {
  const annotations = fields({}, { audience: each(array, oneOf('user', 'assistant')), priority, lastModified });
  const common = { annotations, _meta: object };
  const media = fields({ data: bytes, mimeType: string }, common);
  const contents = (body: Fields) => fields({ uri: string, ...body }, { mimeType: string, _meta: object });
  const [ofText, ofBytes] = [contents({ text: string }), contents({ blob: bytes })];
  const resource: Shape = (value) => ofText(value) && (asObject(value).blob === undefined ? ofText : ofBytes)(value);
  const described = { title: string, description: string, mimeType: string, size: number, icons: icons(fields) };
  const kinds: Fields = {
    text: fields({ text: string }, common),
    image: media,
    audio: media,
    resource_link: fields({ uri: string, name: string }, { ...described, ...common }),
    resource: fields({ resource }, common),
  };
  const typed = fields({ type: oneOf(...Object.keys(kinds)) });
  return (value: Json | undefined) => typed(value) ?? own(kinds, String(asObject(value).type))?.(value);
}

function isBase64(value: Json | undefined): boolean {
  try {
    return typeof value === 'string' && typeof atob(value) === 'string';
  } catch {
    return false;
  }
}

const DATE_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;
const SDK_CONTENT = each(
  array,
  block(strict, {
    bytes: is('plain base64', isBase64),
    priority: is('from 0 to 1', (value) => typeof value === 'number' && value >= 0 && value <= 1),
    lastModified: is('a date and time with its zone', (value) => typeof value === 'string' && DATE_TIME.test(value)),
  }),
);
const FLAGS = { isError: boolean, _meta: object };

/** By either version of the TypeScript SDK. */
export const sdkResult = (isModern: boolean) =>
  isModern
    ? strict({ content: SDK_CONTENT }, FLAGS)
    : strict({}, { content: SDK_CONTENT, structuredContent: object, ...FLAGS });

const CODEX_CONTENT = each(array, block(lenient, { bytes: string, priority: number, lastModified: string }));
export const CODEX_RESULT: Shape = (value) => {
  const { content, structuredContent, isError, _meta } = asObject(value);
  const isEmpty = (content ?? structuredContent ?? isError ?? _meta ?? null) === null;
  return isEmpty ? under('content', array(content)) : lenient({}, { content: CODEX_CONTENT, ...FLAGS })(value);
};
