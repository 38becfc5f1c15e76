import { truncate } from '#shared/format.ts';
import { asArray, asObject, type Json, type JsonObject, own, pointerSegment, stringifyJson } from '#shared/json.ts';
import { flatten, mergeSchemas } from '#shared/schema/flatten.ts';

export interface SchemaChange {
  code: string;
  pointer: string;
  message: string;
}

/** Unions multiply, so one comparison has this many steps and no more. */
const MOST_STEPS = 20_000;
const DEEPEST_UNION = 6;
const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'];
const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'];
const DEMANDS = ['pattern', 'format', 'multipleOf', 'uniqueItems'];

/** A schema as alternatives that each have one type, or none for any. */
function alternativesOf(start: Json | undefined, root: JsonObject, depth = 0): JsonObject[] {
  if (start === false) return [];
  const { anyOf, oneOf, ...schema } = flatten(start, root).schema;
  const branches = asArray(anyOf ?? oneOf);
  if (branches.length > 0 && depth < DEEPEST_UNION)
    return branches
      .flatMap((branch) => alternativesOf(branch, root, depth + 1))
      .map((branch) => mergeSchemas(schema, branch));
  const values = schema.const === undefined ? schema.enum : [schema.const];
  const typeOf = (value: Json) => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
  const types =
    schema.type === undefined && Array.isArray(values) ? [...new Set(values.map(typeOf))] : [schema.type].flat();
  const ofType = (type: Json | undefined) =>
    Array.isArray(values)
      ? values.filter((value) => typeOf(value) === (type === 'integer' ? 'number' : type))
      : undefined;
  return types.map((type) => ({ ...schema, type, enum: ofType(type) }));
}

const covers = (wide: JsonObject, { type }: JsonObject) =>
  wide.type === undefined || wide.type === type || (wide.type === 'number' && type === 'integer');

/**
 * How a schema breaks what worked. For arguments, the new one must take all that the old one took.
 * For output it is the other way round, and no field may go.
 */
export function breakingChanges(before: JsonObject, after: JsonObject, of: 'input' | 'output'): SchemaChange[] {
  const isInput = of === 'input';
  const [narrowRoot, wideRoot] = isInput ? [before, after] : [after, before];
  const underWay = new Set<string>();
  let steps = 0;

  function compareValues(narrow: JsonObject, wide: JsonObject, pointer: string): SchemaChange[] {
    const changes: SchemaChange[] = [];
    const allowed = new Set(asArray(wide.enum).map((value) => stringifyJson(value)));
    const lost = narrow.enum
      ? asArray(narrow.enum)
          .map((value) => stringifyJson(value))
          .filter((value) => !allowed.has(value))
      : ['other values'];
    if (wide.enum && lost.length > 0)
      changes.push({
        pointer,
        code: isInput ? 'narrowed-enum' : 'widened-output',
        message: `${isInput ? 'It no longer takes' : 'It may now be'} ${truncate(lost.join(', '), 200)}.`,
      });
    if (!isInput) return changes;
    const number = (value: Json | undefined) => Number(stringifyJson(value ?? null));
    const tighter = [
      ...LOWER_BOUNDS.filter(
        (key) =>
          key in wide &&
          !(number(wide[key]) <= number(narrow[key] ?? (key.startsWith('min') && key !== 'minimum' ? 0 : undefined))),
      ),
      ...UPPER_BOUNDS.filter((key) => key in wide && !(number(wide[key]) >= number(narrow[key]))),
      ...DEMANDS.filter((key) => wide[key] && stringifyJson(wide[key]) !== stringifyJson(narrow[key] ?? null)),
    ];
    return [
      ...changes,
      ...tighter.map((key) => ({
        pointer,
        code: 'narrowed-range',
        message: `Its ${key} is now ${truncate(stringifyJson(wide[key]), 200)}.`,
      })),
    ];
  }

  function compareObjects(narrow: JsonObject, wide: JsonObject, at: string): SchemaChange[] {
    const [narrowFields, wideFields] = [asObject(narrow.properties), asObject(wide.properties)];
    const [oldFields, newFields] = isInput ? [narrowFields, wideFields] : [wideFields, narrowFields];
    const change = (name: Json, code: string, message: string) => ({
      pointer: at + pointerSegment(String(name)),
      code,
      message,
    });
    const removed = Object.keys(oldFields).filter((name) => !Object.hasOwn(newFields, name));
    const demanded = asArray(wide.required).filter(
      (name) => !asArray(narrow.required).includes(name) && !removed.includes(String(name)),
    );
    const kept = Object.keys(oldFields).filter((name) => Object.hasOwn(newFields, name));
    const hasMap = typeof narrow.additionalProperties === 'object' || typeof wide.additionalProperties === 'object';
    return [
      ...removed.map((name) => change(name, isInput ? 'removed-argument' : 'removed-output-field', 'It is gone.')),
      ...demanded.map((name) =>
        isInput
          ? change(name, 'new-required-argument', 'It is now required.')
          : change(name, 'removed-output-field', 'It may now be missing.'),
      ),
      ...kept.flatMap((name) => compare(own(narrowFields, name), own(wideFields, name), at + pointerSegment(name))),
      ...(hasMap ? compare(narrow.additionalProperties, wide.additionalProperties, `${at}/*`) : []),
    ];
  }

  function compareAlike(narrow: JsonObject, wide: JsonObject, at: string): SchemaChange[] {
    const [narrowTuple, wideTuple] = [narrow, wide].map(({ prefixItems, items }) => asArray(prefixItems ?? items));
    const places = wideTuple?.flatMap((item, index) => compare(narrowTuple?.[index], item, `${at}/${index}`)) ?? [];
    const items =
      wide.items !== undefined && !Array.isArray(wide.items) ? compare(narrow.items, wide.items, `${at}/*`) : [];
    return [...compareValues(narrow, wide, at), ...compareObjects(narrow, wide, at), ...places, ...items];
  }

  function compare(narrow: Json | undefined, wide: Json | undefined, pointer: string): SchemaChange[] {
    const references = [narrow, wide].map((schema) => asObject(schema).$ref);
    const pair = references.some(Boolean) ? references.join(' ') : undefined;
    if (pair && underWay.has(pair)) return [];
    if (++steps > MOST_STEPS) throw new RangeError();
    if (pair) underWay.add(pair);
    const candidates = joinEnums(alternativesOf(wide, wideRoot));
    const changes = alternativesOf(narrow, narrowRoot).flatMap((alternative) => {
      const fits = candidates
        .filter((candidate) => covers(candidate, alternative))
        .map((candidate) => compareAlike(alternative, candidate, pointer));
      const type = alternative.type ?? 'any type';
      const unfit = isInput
        ? { code: 'narrowed-type', message: `It no longer takes ${type}.` }
        : { code: 'widened-output', message: `It may now be ${type}.` };
      return fits.sort((a, b) => a.length - b.length)[0] ?? { pointer, ...unfit };
    });
    if (pair) underWay.delete(pair);
    return changes;
  }

  try {
    return [...new Map(compare(narrowRoot, wideRoot, '').map((change) => [JSON.stringify(change), change])).values()];
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return [{ pointer: '', code: 'not-comparable', message: 'It changed, and is too intricate to compare.' }];
  }
}

/** A union of constants takes what one enum of them would. */
function joinEnums(alternatives: JsonObject[]): JsonObject[] {
  const ofType = (type: Json | undefined) =>
    alternatives.filter((other) => other.type === type).flatMap((other) => asArray(other.enum));
  // Hundreds of constants that differ only in their words are one candidate.
  const seen = new Set<string>();
  return alternatives.flatMap((alternative) => {
    const { enum: values, const: _, title: __, description: ___, ...demands } = alternative;
    if (!values) return [alternative];
    const key = stringifyJson(demands);
    if (seen.has(key)) return [];
    seen.add(key);
    return [{ ...alternative, enum: ofType(alternative.type) }];
  });
}
