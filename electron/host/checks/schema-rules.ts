import type { RuleCode } from '#shared/checks.ts';
import { asArray, asObject, isObject, type Json, type JsonObject, pointerSegment } from '#shared/json.ts';
import { resolveReference } from '#shared/schema/flatten.ts';
import { regExp } from './patterns.ts';

export type Flag = (code: RuleCode, message: string, pointer?: string) => void;

const TYPES: Json[] = ['object', 'array', 'string', 'number', 'integer', 'boolean', 'null'];
const MAPS = ['properties', 'patternProperties', '$defs', 'definitions', 'dependentSchemas'];
const LISTS = ['allOf', 'anyOf', 'oneOf', 'prefixItems'];
const SINGLES = ['items', 'additionalProperties', 'not', 'if', 'then', 'else', 'contains', 'propertyNames'];
const BOUNDS = ['minimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems'];

function* childrenOf(schema: JsonObject): Generator<[string, Json | undefined]> {
  for (const keyword of MAPS)
    for (const [name, child] of Object.entries(asObject(schema[keyword])))
      yield [`/${keyword}${pointerSegment(name)}`, child];
  for (const keyword of [...LISTS, 'items'])
    for (const [index, child] of asArray(schema[keyword]).entries()) yield [`/${keyword}/${index}`, child];
  for (const keyword of SINGLES) if (isObject(schema[keyword])) yield [`/${keyword}`, schema[keyword]];
}

function flawOf(schema: JsonObject, root: JsonObject): string | undefined {
  const { type = [], $ref, pattern } = schema;
  const unknown = [type].flat().find((name) => !TYPES.includes(name));
  if (unknown !== undefined) return `${JSON.stringify(unknown)} is not a JSON Schema type.`;
  const notList = ['required', 'enum', ...LISTS].find(
    (keyword) => keyword in schema && !Array.isArray(schema[keyword]),
  );
  if (notList) return `"${notList}" must be an array.`;
  const notNumber = BOUNDS.find(
    (keyword) => keyword in schema && (schema[keyword] === null || /string|boolean/.test(typeof schema[keyword])),
  );
  if (notNumber) return `"${notNumber}" must be a number.`;
  if (typeof $ref === 'string' && $ref.startsWith('#') && resolveReference(root, $ref) === undefined)
    return `${$ref} points to nothing.`;
  try {
    if (typeof pattern === 'string') regExp(pattern, 'u');
    return undefined;
  } catch {
    return 'Its pattern is not a JavaScript regular expression.';
  }
}

/** Walks a schema without compiling it, which would cost milliseconds a tool. Only an input schema reaches model APIs. */
export function checkToolSchema(root: JsonObject, field: 'inputSchema' | 'outputSchema', flag: Flag): void {
  const isInput = field === 'inputSchema';
  const visit = (schema: Json | undefined, at: string) => {
    if (typeof schema === 'boolean') return;
    if (!isObject(schema)) return flag('invalid-schema', 'A schema must be an object.', at);
    const flaw = flawOf(schema, root);
    if (flaw) flag('invalid-schema', flaw, at);
    const { $ref, type, items, prefixItems, properties, required } = schema;
    if (typeof $ref === 'string' && !$ref.startsWith('#') && resolveReference(root, $ref) === undefined)
      flag('remote-reference', `${$ref} is another document.`, at);
    if (isInput && [type].flat().includes('array') && items === undefined && prefixItems === undefined)
      flag('array-without-items', 'The array does not say what it holds.', at);
    const isWhole =
      isObject(properties) &&
      !schema.allOf &&
      !$ref &&
      !schema.patternProperties &&
      !/\/(allOf|anyOf|oneOf)\/\d+$|\/(if|then|else)$/.test(at);
    for (const name of isWhole ? asArray(required) : [])
      if (!Object.hasOwn(asObject(properties), String(name)))
        flag('unknown-required', `"${name}" is required, and is no property.`, at);
    for (const [step, child] of childrenOf(schema)) visit(child, at + step);
  };
  visit(root, `/${field}`);
  const union = isInput && ['anyOf', 'oneOf', 'allOf', 'not'].find((keyword) => keyword in root);
  if (union) flag('root-union', `The arguments have "${union}" at their root.`, `/${field}`);
}
