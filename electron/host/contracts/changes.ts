import type { Finding } from '#shared/checks.ts';
import { MASK } from '#shared/config/secrets.ts';
import { argumentSchema } from '#shared/items.ts';
import { asArray, asObject, isObject, type JsonObject, own } from '#shared/json.ts';
import { CATALOG_KINDS, LISTS, type ListKind } from '#shared/mcp.ts';
import { fitsMasked, withMasksFilled } from '#shared/saved/snapshot.ts';
import { sameJson } from '#shared/schema/values.ts';
import { pathIn } from '#shared/skills.ts';
import { breakingChanges } from './schema-changes.ts';

const FIX = 'Keep what callers rely on. If the break is meant, take a new snapshot.';

const breaking = (code: string, place: string, message: string): Finding => ({
  code,
  level: 'error',
  place,
  message,
  fix: FIX,
});
const compatible = (place: string, message: string): Finding => ({
  code: 'compatible-change',
  level: 'info',
  place,
  message,
});

const changedFields = (before: JsonObject, after: JsonObject) =>
  [...new Set([...Object.keys(before), ...Object.keys(after)])].filter(
    (field) => !sameJson(own(before, field), own(after, field)),
  );

/** A skill is used whole, so no change within it breaks a caller. */
function skillChanges(place: string, before: JsonObject, after: JsonObject): Finding[] {
  const filesOf = ({ uri, resources }: JsonObject) =>
    Object.fromEntries(asArray(resources).map((file) => [pathIn(String(uri), String(asObject(file).uri)), file]));
  const [old, now] = [filesOf(before), filesOf(after)];
  const files = changedFields(old, now).map(
    (file) => file + (own(old, file) ? (own(now, file) ? '' : ' (gone)') : ' (new)'),
  );
  const changed = changedFields(before, after).flatMap((field) =>
    field === 'resources' && files.length > 0 ? files : field,
  );
  return changed.length > 0 ? [compatible(place, `Changed: ${changed.join(', ')}.`)] : [];
}

function itemChanges(kind: ListKind, place: string, before: JsonObject, after: JsonObject): Finding[] {
  const fields = changedFields(before, after);
  if (fields.length === 0) return [];
  const ofSchema = (of: 'input' | 'output', old: JsonObject, now: JsonObject) =>
    sameJson(old, now)
      ? []
      : breakingChanges(old, now, of).map(({ code, pointer, message }) =>
          breaking(code, `${place}, ${of === 'input' ? 'argument' : of} ${pointer}`.trim(), message),
        );
  const breaks = ofSchema('input', argumentSchema(kind, before), argumentSchema(kind, after));
  if (isObject(before.outputSchema))
    breaks.push(
      ...(isObject(after.outputSchema)
        ? ofSchema('output', before.outputSchema, after.outputSchema)
        : [breaking('removed-output-field', place, 'It no longer has an output schema.')]),
    );
  if (before.mimeType && fields.includes('mimeType'))
    breaks.push(
      breaking('changed-mime-type', place, `It was ${before.mimeType}, and is ${after.mimeType ?? 'of no type'}.`),
    );
  if (breaks.length > 0) return breaks;
  const [old, now] = [before, after].map((item) => asObject(argumentSchema(kind, item).properties));
  const added = Object.keys(now ?? {}).filter((name) => !Object.hasOwn(old ?? {}, name));
  const gained =
    added.length > 0 ? ` New optional ${added.length > 1 ? 'arguments' : 'argument'}: ${added.join(', ')}.` : '';
  return [compatible(place, `Changed: ${fields.join(', ')}.${gained}`)];
}

/** Every change between two contracts: the breaking ones as errors, the rest as notes. */
export function contractChanges(before: JsonObject, after: JsonObject): Finding[] {
  const hidden: Finding[] = [];
  /** Dots in the earlier one stand for a secret, of which nobody can say whether it changed. */
  const filled = (place: string, was: JsonObject, is: JsonObject) => {
    const { filled, untested } = withMasksFilled(was, is);
    const message = `Hidden in the snapshot, and so not compared: ${untested.join(', ')}.`;
    if (untested.length > 0) hidden.push({ code: 'hidden-value', level: 'info', place, message });
    return asObject(filled);
  };
  const ofLists = CATALOG_KINDS.flatMap((kind) => {
    const { field, identity, noun } = LISTS[kind];
    const [old, now] = [before, after].map(
      (contract) => new Map(asArray(contract[field]).map((item) => [String(asObject(item)[identity]), asObject(item)])),
    );
    for (const [masked, item] of [...(old ?? [])].filter(([key]) => key.includes(MASK))) {
      const key = [...(now?.keys() ?? [])].find((candidate) => !old?.has(candidate) && fitsMasked(masked, candidate));
      if (key !== undefined) old?.set(key, item).delete(masked);
    }
    return [...new Set([...(old?.keys() ?? []), ...(now?.keys() ?? [])])].flatMap((key) => {
      const [was, is, place] = [old?.get(key), now?.get(key), `${noun} ${key}`];
      if (!was) return compatible(place, 'It is new.');
      if (!is) return breaking(`removed-${noun}`, place, 'It is gone.');
      if (sameJson(was, is)) return [];
      const known = filled(place, was, is);
      return kind === 'skills' ? skillChanges(place, known, is) : itemChanges(kind, place, known, is);
    });
  });
  const lost = Object.keys(asObject(before.capabilities)).filter((name) => !(name in asObject(after.capabilities)));
  const { name, instructions, capabilities } = before;
  const said = filled('the server', { name, instructions, capabilities }, after);
  const others = ['name', 'instructions', ...(lost.length > 0 ? [] : ['capabilities'])].filter(
    (field) => !sameJson(said[field], after[field]),
  );
  return [
    ...ofLists,
    ...hidden,
    ...lost.map((name) => breaking('removed-capability', 'the server', `It no longer declares ${name}.`)),
    ...(others.length > 0 ? [compatible('the server', `Changed: ${others.join(', ')}.`)] : []),
  ];
}
