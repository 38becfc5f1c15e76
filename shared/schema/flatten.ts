import { asArray, asObject, isObject, type Json, type JsonObject, own, pointerPath, valueAt } from '../json.ts';

/** A hostile schema can make references multiply, so one flattening has this many steps and no more. */
const MOST_STEPS = 500;

function findAnchor(schema: Json | undefined, reference: string): Json | undefined {
  if (typeof schema !== 'object' || schema === null) return undefined;
  const { $anchor, $dynamicAnchor, $id } = asObject(schema);
  if ([`#${$anchor}`, `#${$dynamicAnchor}`, $id].includes(reference)) return schema;
  for (const child of Object.values(schema)) {
    const found = findAnchor(child, reference);
    if (found) return found;
  }
  return undefined;
}

/** Only what is inside the document resolves. Nothing is ever fetched. */
export function resolveReference(root: JsonObject, reference: string): Json | undefined {
  const local =
    typeof root.$id === 'string' && reference.startsWith(`${root.$id}#`) ? reference.slice(root.$id.length) : reference;
  if (local !== '#' && !local.startsWith('#/')) return findAnchor(root, local);
  const decoded = local.slice(1).replace(/(%[\da-f]{2})+/gi, (run) => new URLSearchParams(`p=${run}`).get('p') ?? run);
  return valueAt(root, pointerPath(decoded));
}

/** One schema that demands what both do, as far as a form needs to know. `over` wins a conflict. */
export function mergeSchemas(base: JsonObject, over: JsonObject): JsonObject {
  const merged = { ...base, ...over };
  if (isObject(base.properties) && isObject(over.properties)) {
    const inBase = base.properties;
    const joined = Object.entries(over.properties).map(([name, schema]) => {
      const other = own(inBase, name);
      return [name, other === undefined ? schema : { allOf: [other, schema] }];
    });
    merged.properties = { ...inBase, ...Object.fromEntries(joined) };
  }
  if (base.required && over.required)
    merged.required = [...new Set([...asArray(base.required), ...asArray(over.required)])];
  return merged;
}

export interface FlatSchema {
  schema: JsonObject;
  /** The last part of the reference that led here, such as "Cat". */
  name?: string;
  unresolved?: string;
}

/** Replaces `$ref` and `allOf` at the top of a schema with what they stand for. Children are left for later. */
export function flatten(start: Json | undefined, root: JsonObject): FlatSchema {
  const notes: Omit<FlatSchema, 'schema'> = {};
  let steps = 0;
  const visit = (node: Json | undefined): JsonObject => {
    if (++steps > MOST_STEPS) return {};
    const { $ref, $dynamicRef, allOf, ...rest } = asObject(node);
    const reference = $ref ?? $dynamicRef;
    const parts = [...asArray(allOf)];
    if (typeof reference === 'string') {
      const target = resolveReference(root, reference);
      if (target === undefined) notes.unresolved = reference;
      else parts.unshift(target);
      notes.name ??= reference.split('/').at(-1);
    }
    return parts.length === 0 ? rest : [...parts.map(visit), rest].reduce(mergeSchemas);
  };
  return { schema: visit(start), ...notes };
}
