import { truncate } from '../format.ts';
import { asObject, isObject, type Json, type JsonObject, type JsonPath, own, valueAt } from '../json.ts';
import { didYouMean, nearestName } from '../nearest-name.ts';
import { type Shape, shapeOf } from './shape.ts';
import { suitability } from './values.ts';

const MOST_UNKNOWN = 20;
/** Unions within unions multiply. A value with more readings than this is not judged. */
const MOST_READINGS = 200;

export interface UnknownArgument {
  /** The keys that lead to the object that holds it. Empty at the top. */
  parent: JsonPath;
  name: string;
  /** The property of that object that was likely meant. It has no value yet. */
  meant?: string;
}

type ObjectShape = Extract<Shape, { kind: 'object' }>;

/** The shapes that a value may be of, with each union opened. */
function readingsOf(shapes: Shape[], value: Json): Shape[] {
  const readings = new Set(shapes);
  for (const shape of readings) {
    if (readings.size > MOST_READINGS) return [];
    if (shape.kind === 'union') for (const branch of shape.branches()) readings.add(branch);
  }
  return [...readings].filter((shape) => shape.kind !== 'union' && suitability(shape, value) >= 0);
}

/** A schema that only fails to forbid other properties does not take them: its server drops them unread. */
function takesOthers({ schema, unresolved }: Shape): boolean {
  const others = schema.additionalProperties ?? schema.unevaluatedProperties;
  const mayNameMore = ['patternProperties', 'then', 'else', 'dependentSchemas', 'dependencies'];
  if (unresolved || mayNameMore.some((keyword) => keyword in schema)) return true;
  return others === undefined ? Object.keys(asObject(schema.properties)).length === 0 : others !== false;
}

function isOfType(shape: Shape, value: Json): boolean {
  return readingsOf([shape], value).some((reading) => suitability(reading, value) > 0);
}

function withMeanings(names: string[], value: JsonObject, shapes: ObjectShape[]): Omit<UnknownArgument, 'parent'>[] {
  let unset = shapes.flatMap(({ properties }) => properties).filter(({ name }) => own(value, name) === undefined);
  const take = (name: string, meant: string | undefined) => {
    unset = unset.filter((property) => property.name !== meant);
    return { name, meant };
  };
  const byLikeness = (name: string) =>
    nearestName(
      name,
      unset.map((property) => property.name),
    );
  const byType = (name: string) => {
    const fitting = unset.filter(({ shape }) => isOfType(shape(), value[name] ?? null));
    const required = fitting.filter((property) => property.required);
    const [only, another] = new Set((required.length > 0 ? required : fitting).map((property) => property.name));
    return another === undefined ? only : undefined;
  };
  return names
    .map((name) => take(name, byLikeness(name)))
    .map((one) => (one.meant === undefined ? take(one.name, byType(one.name)) : one));
}

/** The first of the given arguments, at any depth, that a schema does not have. */
export function unknownArguments(schema: Json | undefined, given: Json | undefined): UnknownArgument[] {
  const found: UnknownArgument[] = [];
  const visit = (shapes: Shape[], value: Json | undefined, parent: JsonPath): void => {
    if (found.length >= MOST_UNKNOWN || !(Array.isArray(value) || isObject(value))) return;
    const readings = readingsOf(shapes, value);
    if (readings.length === 0 || readings.some(({ kind }) => kind === 'any')) return;
    if (Array.isArray(value)) {
      const lists = readings.filter((shape) => shape.kind === 'array');
      for (const [index, item] of value.entries()) {
        const ofItem = lists.map((list) => list.item(index));
        visit(ofItem, item, [...parent, index]);
      }
      return;
    }
    const objects = readings.filter((shape) => shape.kind === 'object');
    const shapesOf = (name: string) =>
      objects.flatMap((object) => object.named.get(name)?.shape() ?? (takesOthers(object) ? object.extra() : []));
    const names = objects.length > 0 ? Object.keys(value).filter((name) => value[name] !== undefined) : [];
    const isNamed = (name: string) => objects.some(({ named }) => named.has(name));
    const unknown = names
      .filter((name) => !isNamed(name) && !objects.some(takesOthers))
      .slice(0, MOST_UNKNOWN - found.length);
    if (unknown.length > 0) found.push(...withMeanings(unknown, value, objects).map((one) => ({ parent, ...one })));
    for (const name of names)
      if (typeof value[name] === 'object') visit(shapesOf(name), value[name], [...parent, name]);
  };
  visit([shapeOf(schema)], given, []);
  return found;
}

/** As in "prority is not an argument of add. Did you mean priority?" */
export function describeUnknown({ parent, name, meant }: UnknownArgument, itemName: string): string {
  const dotted = (last: string) => truncate([...parent, last].join('.'), 200);
  return `${dotted(name)} is not an argument of ${itemName}.${didYouMean(meant && dotted(meant))}`;
}

/** A copy in which the value has the name that was meant, in the same place. With none meant, it is left out. */
export function withArgumentMoved(given: Json | undefined, { parent, name, meant }: UnknownArgument): Json {
  const [key, ...deeper] = parent;
  const moved = () => withArgumentMoved(valueAt(given, parent.slice(0, 1)), { parent: deeper, name, meant });
  if (Array.isArray(given)) return given.with(Number(key), moved());
  if (key !== undefined) return { ...asObject(given), [key]: moved() };
  const entries = Object.entries(asObject(given)).filter(([old]) => old !== name || meant !== undefined);
  return Object.fromEntries(entries.map(([old, value]) => [old === name ? meant : old, value]));
}
