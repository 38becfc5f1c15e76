import { asArray, asObject, asString, type Json } from '../json.ts';
import type { InputDefinition } from './definition.ts';
import { withoutBlanks } from './entry.ts';

const TYPES = ['promptString', 'pickString', 'command'] as const;

function readOption(option: Json): { label: string; value: string }[] {
  const value = asString(option) ?? asString(asObject(option).value);
  return value === undefined ? [] : [{ label: asString(asObject(option).label) ?? value, value }];
}

/** Reads an `inputs` array. An input without an id cannot be referred to, so it is left out. */
export function readInputs(inputs: Json | undefined): InputDefinition[] {
  return asArray(inputs).flatMap((item) => {
    const input = asObject(item);
    const id = asString(input.id);
    if (id === undefined) return [];
    const type = TYPES.find((known) => known.toLowerCase() === asString(input.type)?.toLowerCase()) ?? 'promptString';
    const fallback = type === 'command' ? `The result of the editor command ${asString(input.command) ?? id}` : id;
    return withoutBlanks({
      id,
      type,
      description: asString(input.description) ?? fallback,
      default: asString(input.default),
      password: input.password === true || undefined,
      options: type === 'pickString' ? asArray(input.options).flatMap(readOption) : undefined,
    });
  });
}
