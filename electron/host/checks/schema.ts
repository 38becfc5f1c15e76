import { createContext, Script } from 'node:vm';
import { Ajv, type AnySchemaObject, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import Ajv04 from 'ajv-draft-04';
import addFormats from 'ajv-formats';
import QuickLRU from 'quick-lru';
import { type Issue, messageOf, type SchemaVerdict } from '#shared/failure.ts';
import { formatDuration, plural, truncate } from '#shared/format.ts';
import { pointerSegment } from '#shared/json.ts';
import { regExp } from './patterns.ts';

const DEADLINE_MS = 1000;
const DEADLINE_MS_PER_MEGABYTE = 100;
const RETRY_AFTER_MS = 60_000;
const MOST_ISSUES = 100;
const COMPILED_KEPT = 64;

const OPTIONS: Options = {
  strict: false,
  allErrors: true,
  logger: false,
  ownProperties: true,
  // The compiler checks each keyword that it uses; the meta-schemas would only add start-up time.
  meta: false,
  validateSchema: false,
  multipleOfPrecision: 9,
  code: { regExp, optimize: false },
};

function validatorFor(dialect: unknown) {
  if (dialect === undefined || /2020-12/.test(String(dialect))) return new Ajv2020(OPTIONS).removeKeyword('id');
  if (/2019-09/.test(String(dialect))) return new Ajv2019(OPTIONS).removeKeyword('id');
  if (/draft-0[67]|json-schema\.org\/schema#?$/.test(String(dialect))) return new Ajv(OPTIONS).removeKeyword('id');
  if (/draft-04/.test(String(dialect))) return new Ajv04(OPTIONS);
  throw new Error(`its dialect ${JSON.stringify(dialect)} is not known`);
}

const compiled = new QuickLRU<string, ValidateFunction>({ maxSize: COMPILED_KEPT });

function compile(text: string): ValidateFunction {
  const known = compiled.get(text);
  if (known) return known;
  const { $schema, $async: _, ...schema }: AnySchemaObject = JSON.parse(text);
  const validate = addFormats(validatorFor($schema)).compile(schema);
  compiled.set(text, validate);
  return validate;
}

const reword = (message: string) =>
  message
    .replace(
      /NOT have (fewer|more) than (\d+) (character|item)s/,
      (_, side, count, noun) => `have at ${side === 'fewer' ? 'least' : 'most'} ${plural(Number(count), noun)}`,
    )
    .replace('NOT', 'not');

function toIssue({ keyword, instancePath, params, message = 'is not valid' }: ErrorObject): Issue {
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  if (keyword === 'required')
    return { pointer: instancePath + pointerSegment(params.missingProperty), message: 'is required' };
  if (extra !== undefined) return { pointer: instancePath + pointerSegment(extra), message: 'is not allowed' };
  const allowed = keyword === 'const' ? [params.allowedValue] : keyword === 'enum' ? params.allowedValues : undefined;
  const listed = allowed?.map((value: unknown) => JSON.stringify(value)).join(', ');
  return {
    pointer: instancePath,
    message: listed ? `must be ${allowed.length > 1 ? 'one of ' : ''}${truncate(listed, 200)}` : reword(message),
  };
}

/** A failed union reports each branch. Keep what the user can act on. */
function explain(errors: ErrorObject[]): Issue[] {
  const isUnion = ({ keyword, params }: ErrorObject) =>
    keyword === 'anyOf' || (keyword === 'oneOf' && !params.passingSchemas);
  const unions = new Set(errors.filter(isUnion).map(({ instancePath }) => instancePath));
  const isNullBranch = ({ params, instancePath }: ErrorObject) => params.type === 'null' && unions.has(instancePath);
  const telling = errors.filter((error) => !isUnion(error) && !isNullBranch(error) && error.keyword !== 'if');
  const messages = new Map<string, Set<string>>();
  for (const { pointer, message } of (telling.length > 0 ? telling : errors).map(toIssue)) {
    messages.set(pointer, (messages.get(pointer) ?? new Set()).add(message));
  }
  const issues = [...messages].map(([pointer, all]) => ({
    pointer,
    message: [...all].join(unions.has(pointer) ? ' or ' : ' and '),
  }));
  return issues.slice(0, MOST_ISSUES);
}

// A script's timeout interrupts whatever it calls, a runaway pattern too.
const guarded = new Script('work()');
const scope = createContext({});
/** The verdict on each schema that ran out of time, so that it does not cost that time at every keystroke. */
const tooSlow = new QuickLRU<string, SchemaVerdict>({ maxSize: COMPILED_KEPT, maxAge: RETRY_AFTER_MS });

/** Checks a value against a server's schema, in the schema's own dialect. Both are JSON text. */
export function checkSchema(schema: string, value: string): SchemaVerdict {
  const known = tooSlow.get(schema);
  if (known) return known;
  const timeout = Math.round(DEADLINE_MS + (value.length / 1e6) * DEADLINE_MS_PER_MEGABYTE);
  scope.work = () => {
    const validate = compile(schema);
    return validate(JSON.parse(value)) ? [] : explain(validate.errors?.slice(0, 20 * MOST_ISSUES) ?? []);
  };
  try {
    return { issues: guarded.runInContext(scope, { timeout }) };
  } catch (error) {
    const timedOut = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    const reason = timedOut ? `checking took more than ${formatDuration(timeout)}` : truncate(messageOf(error), 300);
    const verdict = { issues: [], schemaProblem: `The schema cannot be used: ${reason}.` };
    if (timedOut) tooSlow.set(schema, verdict);
    return verdict;
  } finally {
    scope.work = undefined;
  }
}
