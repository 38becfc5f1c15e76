// What Claude Code does so that the Claude API takes a schema.

import {
  asArray,
  asObject,
  asString,
  isObject,
  isString,
  type Json,
  type JsonObject,
  own,
  RawJson,
  stringifyJson,
  tryParseJson,
  valueAt,
} from '#shared/json.ts';
import { keywordFlaw } from '#shared/schema/keywords.ts';
import { SUBSCHEMA_KEYWORDS } from '#shared/schema/subschemas.ts';
import { pathOf, placesIn, UNIONS } from './references.ts';

export const PARAMETER_NAME = /^[\w.-]{1,64}$/;
const KEPT_AT_ROOT = ['$schema', '$defs', 'definitions', 'additionalProperties', 'description', 'title'];

const namesIn = (list: Json | undefined) => asArray(list).filter((name) => typeof name === 'string');

function resolved(root: JsonObject, schema: Json | undefined): JsonObject {
  const path = pathOf(asObject(schema).$ref) ?? [];
  const target = path.length === 2 && /^(\$defs|definitions)$/.test(path[0] ?? '') && valueAt(root, path);
  return asObject(isObject(target) ? target : schema);
}

const branchesOf = (root: JsonObject, union: string) => asArray(root[union]).map((branch) => resolved(root, branch));

/** A string that its model wrote for a parameter that takes none is read as JSON. */
export function coerced(value: Json | undefined, parameter: Json | undefined, root: JsonObject): Json | undefined {
  if (typeof value !== 'string' || parameter === undefined) return value;
  const schema = resolved(root, parameter);
  const branches = ['anyOf', 'oneOf']
    .flatMap((union) => branchesOf(schema, union))
    .map((branch) => resolved(root, branch));
  const types = [schema, ...branches].flatMap(({ type = [] }) => type);
  const parsed = types.includes('string') ? undefined : tryParseJson(value);
  if (parsed === undefined || parsed === null || typeof parsed === 'string') return value;
  const fitting = [Array.isArray(parsed) ? 'array' : typeof parsed, Number.isInteger(parsed) && 'integer'];
  return types.length === 0 || fitting.some((type) => types.includes(type)) ? parsed : value;
}

const parametersOf = ({ properties }: JsonObject) =>
  Object.entries(asObject(properties)).filter(([name, schema]) => PARAMETER_NAME.test(name) && isObject(schema));

function requiredByAll([first, ...others]: JsonObject[]): string[] {
  const lists = others.map(({ required }) => new Set(namesIn(required)));
  return namesIn(first?.required).filter((name) => lists.every((list) => list.has(name)));
}

function constraintOf(root: JsonObject): string {
  const union = ['oneOf', 'anyOf'].find((keyword) => keyword in root);
  if (!union) return 'all listed parameters apply together (flattened from a JSON Schema allOf)';
  const groups = branchesOf(root, union)
    .map(({ required, properties }) =>
      namesIn(required).length > 0 ? namesIn(required) : Object.keys(asObject(properties)),
    )
    .flatMap((names) => (names.length > 0 ? `(${names.join(', ')})` : []));
  const which =
    groups.length > 0
      ? `: ${[...new Set(groups)].join(' or ')}`
      : ` the documented parameter groups (flattened from a JSON Schema ${union})`;
  return `Provide parameters for ${union === 'oneOf' ? 'exactly' : 'at least'} one of${which}`;
}

/** Merges the branches of a union at the root into one object, and says in words what the union meant. */
export function flatten(root: JsonObject): { schema: JsonObject; constraint: string } {
  const [any = [], one = [], all = []] = UNIONS.map((union) => branchesOf(root, union));
  const properties = new Map<string, Json | undefined>();
  for (const [name, schema] of [root, ...any, ...one, ...all].flatMap(parametersOf))
    if (!properties.has(name)) properties.set(name, schema);
  const variants = new Map<string, Map<string, Json>>();
  for (const [name, schema = null] of [...any, ...one].flatMap(parametersOf))
    if (!isObject(own(asObject(root.properties), name)))
      variants.set(name, (variants.get(name) ?? new Map()).set(stringifyJson(schema), schema));
  const ofString = (schema: Json) => Number(asObject(schema).type === 'string');
  const choices = [...variants]
    .filter(([, schemas]) => schemas.size > 1)
    .map(([name, schemas]) => [name, { anyOf: [...schemas.values()].sort((a, b) => ofString(b) - ofString(a)) }]);
  const requiring = (more: string[] = []) =>
    [...new Set([...[root, ...all].flatMap(({ required }) => namesIn(required)), ...more])].filter((name) =>
      properties.has(name),
    );
  const schema = {
    type: 'object',
    properties: Object.fromEntries(properties),
    required: requiring(),
    additionalProperties: true,
    ...Object.fromEntries(Object.entries(root).filter(([keyword]) => KEPT_AT_ROOT.includes(keyword))),
  };
  const fuller = {
    ...schema,
    properties: { ...schema.properties, ...Object.fromEntries(choices) },
    required: requiring([any, one].flatMap(requiredByAll)),
  };
  return { schema: invalidityOf(fuller) ? schema : fuller, constraint: `Input constraint: ${constraintOf(root)}.` };
}

type Test = (value: Json | undefined) => boolean;
const isSchema: Test = (value) => typeof value === 'boolean' || isObject(value);
const isSet = (list: Json[]) => new Set(list).size === list.length;
const areNames: Test = (value) => Array.isArray(value) && value.every(isString) && isSet(value);
const holds =
  (test: Test): Test =>
  (value) =>
    isObject(value) && Object.values(value).every(test);
const matches =
  (pattern: RegExp): Test =>
  (value) =>
    typeof value === 'string' && pattern.test(value);

/** What the meta-schema of 2020-12 asks beyond a value of the right kind. */
const DEMANDS: [wanted: string, test: Test, keywords: string[]][] = [
  ['a string', isString, ['title', 'description', '$comment', '$dynamicRef', 'contentEncoding', 'contentMediaType']],
  ['true or false', (value) => typeof value === 'boolean', ['deprecated', 'readOnly', 'writeOnly']],
  ['an array', Array.isArray, ['examples']],
  ['a number', (value) => typeof value !== 'boolean', ['exclusiveMinimum', 'exclusiveMaximum']],
  ['above 0', (value) => value instanceof RawJson || Number(value) > 0, ['multipleOf']],
  [
    'a whole number from 0',
    (value) => value instanceof RawJson || (Number.isInteger(value) && Number(value) >= 0),
    ['Length', 'Items', 'Properties', 'Contains'].flatMap((thing) => [`min${thing}`, `max${thing}`]),
  ],
  ['one schema, with "prefixItems" for a tuple', isSchema, ['items']],
  [
    'a list of schemas',
    (value) => asArray(value).length > 0 && asArray(value).every(isSchema),
    SUBSCHEMA_KEYWORDS.lists,
  ],
  ['an object of schemas', holds(isSchema), SUBSCHEMA_KEYWORDS.maps],
  ['a list of different names', areNames, ['required']],
  [
    'a type, or a list of different types',
    (value) => !Array.isArray(value) || (value.length > 0 && isSet(value)),
    ['type'],
  ],
  ['an object of lists of names', holds(areNames), ['dependentRequired']],
  ['an object of schemas or lists of names', holds((value) => isSchema(value) || areNames(value)), ['dependencies']],
  ['a URI without a fragment', matches(/^[^#]*#?$/), ['$id']],
  ['a plain name', matches(/^[A-Za-z_][\w.-]*$/), ['$anchor', '$dynamicAnchor']],
];
const DEMAND_OF = new Map(DEMANDS.flatMap((demand) => demand[2].map((keyword) => [keyword, demand] as const)));

function flawOf({ nullable: _, ...schema }: JsonObject): string | undefined {
  const flaw = keywordFlaw(schema);
  if (flaw) return flaw;
  for (const [keyword, value] of Object.entries(schema)) {
    const [wanted, test] = DEMAND_OF.get(keyword) ?? [];
    if (test && !test(value)) return `"${keyword}" must be ${wanted}.`;
  }
  return undefined;
}

/** Where a schema is invalid under 2020-12. One that names another dialect is not checked. */
export function invalidityOf(root: JsonObject): { at: string; flaw: string } | undefined {
  if (
    root.$schema !== undefined &&
    !asString(root.$schema)?.match(/^https:\/\/json-schema.org\/draft\/2020-12\/schema#?$/)
  )
    return undefined;
  for (const { schema, at } of placesIn(root)) {
    const flaw = flawOf(schema);
    if (flaw) return { at, flaw };
  }
  return undefined;
}
