// The small part of JSON Schema that Codex can hold, and how it makes a schema fit that.

import {
  asArray,
  asObject,
  isObject,
  isString,
  type Json,
  type JsonObject,
  pointerSegment,
  stringifyJson,
  valueAt,
} from '#shared/json.ts';
import { definitionOf, reachFrom, TABLES, UNIONS } from './references.ts';

export const MOST_SCHEMA_BYTES = 5000;

const TYPES: unknown[] = ['string', 'number', 'boolean', 'integer', 'object', 'array', 'null'];
/** The type that it takes an untyped schema to have, by the first row with one of its keywords. */
const HINTS = Object.entries({
  object: ['properties', 'required', 'additionalProperties'],
  array: ['items', 'prefixItems'],
  string: ['enum', 'const', 'format'],
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
});

/** The keywords that it keeps as they are. One whose value fails its test costs the tool. */
const PLAIN: Record<string, (value: Json) => boolean> = {
  $ref: isString,
  description: isString,
  encrypted: (value) => typeof value === 'boolean',
  enum: Array.isArray,
  minItems: (value) => Number.isInteger(value) && Number(value) >= 0,
  required: (value) => Array.isArray(value) && value.every(isString),
};

const hasAny = (schema: JsonObject, keywords: string[]) => keywords.some((keyword) => schema[keyword] !== undefined);
const mapValues = (object: JsonObject, change: (value: Json | undefined, key: string) => Json) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

interface Lowered {
  schema: JsonObject;
  /** Where it is of a shape that Codex cannot hold. */
  unreadableAt?: string;
}

/** Whether it keeps nothing of a schema, not even its description. */
export const isEmptied = (schema: JsonObject) => typesOf(schema).length === 0 && !hasAny(schema, ['$ref', ...UNIONS]);

export function typesOf(schema: JsonObject): Json[] {
  const stated = [schema.type ?? null].flat().filter((type) => TYPES.includes(type));
  if (stated.length > 0 || hasAny(schema, ['$ref', ...UNIONS])) return stated;
  return HINTS.filter(([, keywords]) => hasAny(schema, keywords))
    .map(([type]) => type)
    .slice(0, 1);
}

export function lower(root: JsonObject): Lowered {
  const flaws: string[] = [];
  const unreadable = (pointer: string) => {
    flaws.push(pointer);
    return {};
  };
  function visit(schema: Json | undefined, at: string): JsonObject {
    if (typeof schema === 'boolean') return { type: 'string' };
    if (!isObject(schema)) return unreadable(at);
    if (isEmptied(schema)) return {};
    const types = typesOf(schema);
    const kept: JsonObject = types.length > 0 ? { type: types.length > 1 ? types : types[0] } : {};
    for (const [keyword, value = null] of Object.entries(schema)) {
      const here = `${at}/${keyword}`;
      if (value === null || (keyword === 'enum' && schema.const !== undefined)) continue;
      if (Object.hasOwn(PLAIN, keyword)) kept[keyword] = PLAIN[keyword]?.(value) ? value : unreadable(here);
      else if (keyword === 'items') kept.items = visit(value, here);
      else if (keyword === 'additionalProperties')
        kept[keyword] = typeof value === 'boolean' ? value : visit(value, here);
      else if (UNIONS.includes(keyword))
        kept[keyword] = Array.isArray(value) ? value.map((each, i) => visit(each, `${here}/${i}`)) : unreadable(here);
      else if (keyword === 'properties' || (TABLES.includes(keyword) && isObject(value)))
        kept[keyword] = isObject(value)
          ? mapValues(value, (each, key) => visit(each, here + pointerSegment(key)))
          : unreadable(here);
    }
    if (types.length === 0 && [schema.type ?? []].flat().length > 0) unreadable(`${at}/type`);
    if (schema.const !== undefined) kept.enum = [schema.const];
    if (types.includes('object') && schema.properties === undefined) kept.properties = {};
    if (types.includes('array') && schema.items === undefined) kept.items = { type: 'string' };
    return kept;
  }
  const { $defs: _, definitions: __, ...body } = root;
  const schema = visit({ ...body, properties: root.properties ?? {} }, '');
  // Within a definition, even a $ref under a keyword that it removes counts as a use.
  const used = hasAny(root, TABLES) ? [...reachFrom(schema, root).used] : [];
  for (const table of TABLES) {
    const kept = used
      .filter(([, [its]]) => its === table)
      .map(([at, path]) => [path[1], visit(valueAt(root, path), at)]);
    if (kept.length > 0) schema[table] = Object.fromEntries(kept);
  }
  return { schema, unreadableAt: schema.type === 'null' ? '/type' : flaws[0] };
}

/** A copy, with each schema directly inside it changed. */
function withChildren(schema: JsonObject, change: (child: JsonObject) => JsonObject): JsonObject {
  return mapValues(schema, (value = null, keyword) => {
    if (keyword === 'properties' || TABLES.includes(keyword))
      return mapValues(asObject(value), (child) => change(asObject(child)));
    if (UNIONS.includes(keyword)) return asArray(value).map((child) => change(asObject(child)));
    return (keyword === 'items' || keyword === 'additionalProperties') && isObject(value) ? change(value) : value;
  });
}

const undescribed = ({ description: _, ...schema }: JsonObject): JsonObject => withChildren(schema, undescribed);
const unreferenced = (schema: JsonObject): JsonObject =>
  definitionOf(schema) ? {} : withChildren(schema, unreferenced);
const shallow = (schema: JsonObject, depth = 0): JsonObject =>
  depth >= 3 && hasAny(schema, ['items', 'properties', 'additionalProperties', '$ref', ...UNIONS])
    ? {}
    : withChildren(schema, (child) => shallow(child, depth + 1));
const withoutUnions = (schema: JsonObject): JsonObject =>
  hasAny(schema, UNIONS) ? {} : withChildren(schema, withoutUnions);

const CUTS: [string, (schema: JsonObject) => JsonObject][] = [
  ['descriptions', undescribed],
  ['definitions', ({ $defs: _, definitions: __, ...schema }) => unreferenced(schema)],
  ['nested objects', shallow],
  ['unions', withoutUnions],
];

/** Cuts more and more, until the schema fits. `cut` names what that took from it. */
export function shrink(whole: JsonObject): { schema: JsonObject; cut: string[] } {
  let [schema, text] = [whole, stringifyJson(whole)];
  const cut: string[] = [];
  for (const [what, without] of CUTS) {
    if (Buffer.byteLength(text) <= MOST_SCHEMA_BYTES) break;
    const before = text;
    schema = without(schema);
    text = stringifyJson(schema);
    if (text !== before) cut.push(what);
  }
  return { schema, cut };
}
