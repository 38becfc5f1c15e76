import { type Issue, REQUIRED_IN_A_VARIANT } from '#shared/failure.ts';
import { own, pointerPath } from '#shared/json.ts';

const SIGNS: Record<string, string> = { '<=': 'at most', '>=': 'at least', '<': 'less than', '>': 'more than' };
const TYPES: Record<string, string> = {
  string: 'a string',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'an array',
  object: 'an object',
};

/** A validator speaks to the author of the schema. This is for who fills in the form. */
export const inPlainWords = (message: string) =>
  message
    .replace(/(?<=must be )[<>]=?/g, (sign) => SIGNS[sign] ?? sign)
    .replace(/(?<=must be (\w+ or )*)\w+/g, (word) => own(TYPES, word) ?? word)
    .replace('must be multiple of', 'must be a multiple of')
    .replace(/must match format "([\w-]+)"/, 'must be a valid $1')
    .replace(/must not have duplicate items \(.*?\)/, 'must not have the same item twice')
    .replace('must match exactly one schema in oneOf', 'must fit exactly one of its variants')
    .replace('must match a schema in anyOf', 'must fit one of its variants');

/** As in "stops[0].city must be a string". The pointer starts at what is named. */
export function describeWithin(name: string, { pointer, message }: Issue): string {
  const steps = pointerPath(pointer).map((key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key}`));
  const place = (name + steps.join('')).replace(/^\./, '');
  return `${place || 'The arguments'} ${inPlainWords(message)}`;
}

/** For a list away from the form. Only the form knows which variant is selected, and it marks that one's fields. */
export function describeIssues(issues: Issue[]): string[] {
  const general = issues.map(({ pointer, message }) =>
    message === REQUIRED_IN_A_VARIANT
      ? { pointer: pointer.replace(/\/[^/]*$/, ''), message: 'must have the fields that its variant requires' }
      : { pointer, message },
  );
  return [...new Set(general.map((issue) => describeWithin('', issue)))];
}
