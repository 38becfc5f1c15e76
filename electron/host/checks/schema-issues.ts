import type { ErrorObject } from 'ajv';
import { type Issue, REQUIRED_IN_A_VARIANT } from '#shared/failure.ts';
import { plural, truncate } from '#shared/format.ts';
import { asArray, type Json, type JsonObject, own, pointerSegment } from '#shared/json.ts';
import { FORMAT_EXAMPLES, INTEGER_FORMATS } from '#shared/schema/formats.ts';
import { shapeOf } from '#shared/schema/shape.ts';
import { suitability } from '#shared/schema/values.ts';
import { regExp } from './patterns.ts';

const MOST_ISSUES = 100;
const REQUIRED = 'is required';
const LONGEST_PATTERN = 40;
/** Zod gives a time with no zone a pattern, and no format. */
const EXAMPLES = [...Object.values(FORMAT_EXAMPLES), '2026-07-28T09:30:00', '09:30:00'];

export interface Checked {
  schema: JsonObject;
  /** Applies one part of the schema alone. */
  errorsOf(part: Json, value: Json): ErrorObject[];
}

/** An issue that may yet be joined with those of other branches. */
interface Finding extends Issue {
  allowed?: Json[];
  /** It says that the value is of another sort, and not what is wrong within it. */
  isMismatch?: boolean;
}

const reword = (message: string) =>
  message
    .replace(
      /NOT have (fewer|more) than (\d+) (character|item)s/,
      (_, side, count, noun) => `have at ${side === 'fewer' ? 'least' : 'most'} ${plural(Number(count), noun)}`,
    )
    .replace('NOT', 'not');

function mustBeAmong(pointer: string, allowed: Json[]): Finding {
  const listed = truncate(allowed.map((value) => JSON.stringify(value)).join(', '), 200);
  return { pointer, message: `must be ${allowed.length > 1 ? 'one of ' : ''}${listed}`, allowed, isMismatch: true };
}

/** Nobody reads a long pattern, which is mostly that of a date. */
function mustMatch(pattern: string): string {
  const example = pattern.length > LONGEST_PATTERN && EXAMPLES.find((text) => regExp(pattern, 'u').test(text));
  return example ? `must match its pattern, as in ${example}` : `must match pattern "${truncate(pattern, 120)}"`;
}

function toFinding({ keyword, instancePath: pointer, params, message = 'is not valid' }: ErrorObject): Finding {
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  if (keyword === 'required') return { pointer: pointer + pointerSegment(params.missingProperty), message: REQUIRED };
  if (extra !== undefined) return { pointer: pointer + pointerSegment(extra), message: 'is not allowed' };
  if (keyword === 'const' || keyword === 'enum')
    return mustBeAmong(pointer, params.allowedValues ?? [params.allowedValue]);
  if (keyword === 'pattern') return { pointer, message: mustMatch(params.pattern) };
  if (keyword === 'type') {
    const types = String(params.type)
      .split(',')
      .sort((a, b) => Number(a === 'null') - Number(b === 'null'));
    return { pointer, message: `must be ${types.join(' or ')}`, isMismatch: true };
  }
  const [range, example] = [own(INTEGER_FORMATS, params.format), own(FORMAT_EXAMPLES, params.format)];
  if (range) return { pointer, message: `must be an integer from ${range.join(' to ')}` };
  return { pointer, message: example ? `${message}, as in ${example}` : reword(message) };
}

/** One finding for each place. */
function joined(findings: Finding[], word: 'and' | 'or'): Finding[] {
  const places = new Map<string, Finding[]>();
  for (const finding of findings) places.set(finding.pointer, [...(places.get(finding.pointer) ?? []), finding]);
  return [...places].map(([pointer, all]) => {
    const lists = all.filter(({ allowed }) => allowed);
    const others = all.filter(({ allowed }) => !allowed);
    const parts =
      word === 'or' && lists.length > 0
        ? [mustBeAmong(pointer, [...new Set(lists.flatMap(({ allowed = [] }) => allowed))]), ...others]
        : // A list of values says the type as well.
          [...lists, ...others.filter(({ isMismatch }) => !isMismatch || lists.length === 0)];
    const message = [...new Set(parts.map((part) => part.message))].join(` ${word} `);
    return parts.length === 1 && parts[0]
      ? parts[0]
      : { pointer, message, isMismatch: all.some((one) => one.isMismatch) };
  });
}

/** A failed union has errors from each branch. Only those of the branch that the form would show are of use. */
function explainUnion(union: ErrorObject, errors: ErrorObject[][], checked: Checked): Finding[] {
  const branches = asArray(union.schema as Json)
    .map((branch, index) => ({
      errors: errors[index] ?? [],
      score: suitability(shapeOf(branch, checked.schema), union.data as Json),
    }))
    .filter(({ errors }) => !errors.every(({ params, instancePath }) => params.type === 'null' && instancePath === ''));
  const best = Math.max(...branches.map(({ score }) => score));
  const meant = branches.filter(({ score }) => score === best || best <= 0);
  const ofEach = meant.map((branch) => explain(branch.errors, checked));
  const isOfAll = ({ pointer }: Finding) => ofEach.every((all) => all.some((other) => other.pointer === pointer));
  const findings = ofEach
    .flat()
    .map((one) => (one.message === REQUIRED && !isOfAll(one) ? { ...one, message: REQUIRED_IN_A_VARIANT } : one));
  const mismatches = findings.filter(({ isMismatch }) => isMismatch);
  const telling = joined(best <= 0 && mismatches.length > 0 ? mismatches : findings, 'or');
  if (telling.length === 0) return [toFinding(union)];
  return telling.map((finding) => ({ ...finding, pointer: union.instancePath + finding.pointer }));
}

/** Beside a format, a pattern says the same less clearly. So does an integer's format beside its bounds. */
function isRedundant({ keyword, instancePath, data }: ErrorObject, before?: ErrorObject, after?: ErrorObject): boolean {
  if (keyword === 'pattern') return after?.keyword === 'format' && after.instancePath === instancePath;
  return (
    keyword === 'if' || (keyword === 'format' && typeof data === 'number' && before?.instancePath === instancePath)
  );
}

function explain(errors: ErrorObject[], checked: Checked): Finding[] {
  const findings: Finding[] = [];
  // From the end, since a union's own error comes after those of its branches.
  for (let index = errors.length - 1; index >= 0; index--) {
    const error = errors[index] as ErrorObject;
    if (error.keyword === 'anyOf' || error.keyword === 'oneOf') {
      const ofBranches = asArray(error.schema as Json).map((branch) => checked.errorsOf(branch, error.data as Json));
      const [, lastTried] = error.params.passingSchemas ?? [];
      index -= ofBranches.slice(0, lastTried).flat().length;
      findings.unshift(...(lastTried === undefined ? explainUnion(error, ofBranches, checked) : [toFinding(error)]));
    } else if (!isRedundant(error, errors[index - 1], errors[index + 1])) findings.unshift(toFinding(error));
  }
  return joined(findings, 'and');
}

/** Turns a validator's errors into what a person can act on. */
export const issuesFrom = (errors: ErrorObject[], checked: Checked): Issue[] =>
  explain(errors.slice(0, 20 * MOST_ISSUES), checked)
    .slice(0, MOST_ISSUES)
    .map(({ pointer, message }) => ({ pointer, message }));
