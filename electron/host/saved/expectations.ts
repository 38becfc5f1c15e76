import { describeIssue, Fault } from '#shared/failure.ts';
import { formatDuration, truncate } from '#shared/format.ts';
import { asArray, asObject, asString, type Json, type JsonObject, stringifyJson } from '#shared/json.ts';
import type { Run } from '#shared/run.ts';
import type { Assertion, Expectations } from '#shared/saved/format.ts';
import { isSame, opened, pick } from '#shared/saved/snapshot.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { HostServices } from '../services.ts';

const quoted = (value: Json | undefined) => (value === undefined ? 'missing' : truncate(stringifyJson(value), 300));
const isAsWanted = (wanted: Json, value: Json) => isSame(wanted, typeof wanted === 'string' ? value : opened(value));

export function describeAssertion({ path, ...demands }: Assertion): string {
  const words = {
    equals: 'equals',
    contains: 'contains',
    matches: 'matches',
    atLeast: 'is at least',
    atMost: 'is at most',
  };
  // As a flow writes it for a field whose value it leaves out.
  if (demands.atLeast === 0 && Object.keys(demands).length === 1) return `${path} is there, and not null or negative`;
  const said = Object.entries(demands).map(([name, value]) =>
    name === 'exists' ? (value ? 'exists' : 'does not exist') : `${words[name as keyof typeof words]} ${quoted(value)}`,
  );
  return `${path || 'the result'} ${said.join(' and ')}`;
}

/** The pattern goes to the schema checker, which has a deadline. */
async function holds(
  { path: _, ...demands }: Assertion,
  value: Json | undefined,
  checkSchema: HostServices['checkSchema'],
): Promise<boolean> {
  const { equals, contains, matches, exists = true, atLeast = -Infinity, atMost = Infinity } = demands;
  if (!exists || value === undefined) return exists === (value !== undefined);
  const size =
    typeof value === 'string' || Array.isArray(value)
      ? value.length
      : Number(stringifyJson(value) === 'null' ? Number.NaN : stringifyJson(value));
  const verdict =
    matches === undefined
      ? undefined
      : await checkSchema(stringifyJson({ type: 'string', pattern: matches }), stringifyJson(value));
  if (verdict?.schemaProblem)
    throw new Fault('configuration', `The pattern ${quoted(matches)} is at fault. ${verdict.schemaProblem}`);
  return (
    (equals === undefined || isAsWanted(equals, value)) &&
    (contains === undefined ||
      (typeof value === 'string'
        ? typeof contains === 'string' && value.includes(contains)
        : asArray(value).some((item) => isAsWanted(contains, item)))) &&
    (!verdict || verdict.issues.length === 0) &&
    (!('atLeast' in demands || 'atMost' in demands) || (size >= atLeast && size <= atMost))
  );
}

function errorFailures(
  wanted: Expectations['error'],
  subject: JsonObject,
  { failure, issues = [] }: Run,
  hide: Secrets['hide'],
): string[] {
  const { code, message } = asObject(subject.error);
  const isError = subject.error != null || subject.isError === true;
  const said =
    asString(message) ??
    asArray(subject.content)
      .flatMap((block) => asString(asObject(block).text) ?? [])
      .join('\n');
  if (!wanted)
    return isError
      ? [`It failed: ${truncate(hide(said), 1000)}`]
      : failure
        ? [[failure.message, ...issues.map(describeIssue)].join(' ')]
        : [];
  if (!isError) return ['An error was expected, and it succeeded.'];
  const { code: wantedCode = code, contains = '' } = wanted === true ? {} : wanted;
  return [
    ...(wantedCode === code
      ? []
      : [`Error ${wantedCode} was expected, and it ${code === undefined ? 'set isError' : `gave ${code}`}.`]),
    ...(said.includes(contains) ? [] : [`The error should contain ${quoted(contains)}, and is ${quoted(hide(said))}.`]),
  ];
}

/** What a step's answer fails to meet, besides its snapshot. A value is quoted after its secrets are hidden. */
export async function unmet(
  expect: Expectations,
  subject: JsonObject,
  run: Run,
  checkSchema: HostServices['checkSchema'],
  hide: Secrets['hide'],
): Promise<string[]> {
  const { error, withinMs = Infinity, assert = [] } = expect;
  const failures = errorFailures(error, subject, run, hide);
  if ((run.durationMs ?? 0) > withinMs)
    failures.push(`It took ${formatDuration(run.durationMs ?? 0)}, over its budget of ${withinMs} ms.`);
  for (const assertion of assert) {
    const value = pick(subject, assertion.path);
    if (!(await holds(assertion, value, checkSchema)))
      failures.push(
        `Expected that ${describeAssertion(hide(assertion))}. It is ${quoted(pick(hide(subject), assertion.path))}.`,
      );
  }
  return hide(failures);
}
