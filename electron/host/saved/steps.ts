import { Fault } from '#shared/failure.ts';
import { plural } from '#shared/format.ts';
import { isReadOnly } from '#shared/items.ts';
import {
  asArray,
  type Json,
  type JsonObject,
  mapJsonStrings,
  parseJson,
  pointerPath,
  stringifyJson,
  tryParseJson,
} from '#shared/json.ts';
import { warningsOf } from '#shared/run.ts';
import { appFieldsOf } from '#shared/saved/app-actions.ts';
import type { Expectations, SavedStep } from '#shared/saved/format.ts';
import type { Outdated, StepOutcome } from '#shared/saved/outcome.ts';
import { isSame, resultMismatches, withMasksFilled, without } from '#shared/saved/snapshot.ts';
import type { Player } from '../player/player.ts';
import type { Scene } from '../player/showing.ts';
import { withStderr } from '../runs/overheard.ts';
import type { AnsweredRun, Caller } from '../runs/runs.ts';
import { breathing, unlessAborted } from '../waiting.ts';
import { unmet } from './expectations.ts';
import { targetOf } from './files.ts';
import { withFolderVariable } from './folder-variable.ts';
import { Hearing } from './hearing.ts';
import { describeOutdated, outdatedArguments, outdatedItem } from './outdated.ts';
import { comparedWith, subjectOf } from './results.ts';
import type { RunnerParts, TestServer } from './test-server.ts';
import { expand, type Scope } from './variables.ts';

export interface StepContext extends Scope, Pick<RunnerParts, 'runs' | 'approvals' | 'services' | 'configuration'> {
  file: string;
  player(): Promise<Player>;
  server: TestServer;
  by: Caller;
  keepsResults?: boolean;
  /** Only then is a server that has died started again. */
  isCleanup?: boolean;
  /** Ends the subscriptions. */
  fileEnded: AbortSignal;
  /** With it, a snapshot that differs is handed over, and is no failure. */
  update?(snapshot: Json): void;
}

export const stepWith = (status: StepOutcome['status'], failures: string[] = []): StepOutcome => ({
  status,
  failures,
  mismatches: [],
});

const EDITED = 'The arguments were edited before the call, so this run says nothing of the file. Edit them there.';

async function judge(
  step: SavedStep,
  expect: Expectations,
  { run, reply }: AnsweredRun,
  failures: string[],
  context: StepContext,
): Promise<StepOutcome> {
  const { server, folder, services, update, keepsResults } = context;
  const { snapshot, ignore = [] } = step.expect ?? {};
  const { hide } = server.secrets;
  const subject = subjectOf(reply.message);
  const asked = asArray(tryParseJson(run.answers ?? '')).length;
  const recorded = step.answers?.length ?? 0;
  failures.push(...(await unmet(expect, subject, run, services.checkSchema, hide)));
  if (asked < recorded) failures.push(`It has ${plural(recorded, 'answer')}, and the server asked for ${asked}.`);
  const breathe = breathing();
  const written = mapJsonStrings(snapshot, (text) => withFolderVariable(text, folder));
  const expected = without(written, ignore.map(pointerPath));
  await breathe();
  const actual = snapshot === undefined ? undefined : await comparedWith({ snapshot, ignore }, subject, context);
  const { filled, untested } = withMasksFilled(expected, actual);
  await breathe();
  const differences = resultMismatches(filled, actual, hide);
  const isUpdated = update && failures.length === 0 && differences.length + untested.length > 0;
  if (isUpdated) update(actual ?? null);
  return {
    status: isUpdated ? 'updated' : failures.length + differences.length > 0 ? 'failed' : 'passed',
    runId: run.id,
    durationMs: run.durationMs,
    failures,
    mismatches: differences,
    untested: isUpdated ? [] : untested,
    warnings: warningsOf(run),
    result: keepsResults ? hide(subject) : undefined,
  };
}

/** Goes on into the tool's App, if the step says so and has not failed yet. */
async function inApp(
  before: StepOutcome,
  step: SavedStep,
  scene: Pick<Scene, 'tool' | 'arguments' | 'answered'>,
  context: StepContext,
): Promise<StepOutcome> {
  if (appFieldsOf(step).length === 0 || before.failures.length > 0) return before;
  const { failures, pictures, warnings } = await (await import('./app-step.ts')).playStep(step, scene, context);
  const isFailed = failures.length > 0 || (pictures.length > 0 && !context.update);
  const isUpdated = pictures.length > 0 && before.status === 'passed';
  const status = isFailed ? 'failed' : isUpdated ? 'updated' : before.status;
  return { ...before, status, failures, pictures, warnings: [...(before.warnings ?? []), ...warnings] };
}

async function use(
  step: SavedStep,
  expect: Expectations,
  hearing: Hearing,
  context: StepContext,
): Promise<StepOutcome> {
  const { server, runs, by, signal } = context;
  const { kind, key: written } = targetOf(step);
  const key = kind === 'resources' ? String(await expand(written, context)) : written;
  const values: JsonObject = await expand(step.arguments ?? {}, context);
  const answers = await expand(step.answers ?? [], context);
  if (server.status.state === 'error' && !context.isCleanup) throw Fault.from(server.status.failure);
  const connection = await unlessAborted(server.start(), signal);
  const inWords = (found: Outdated[]) => server.secrets.hide(found.map((each) => describeOutdated(each, kind, key)));

  const item = kind === 'resources' ? {} : await unlessAborted(server.catalog[kind].findCurrent(key), signal);
  if (!item) {
    const outdated = [await outdatedItem(server, kind, key, values)];
    return { ...stepWith('failed', inWords(outdated)), outdated };
  }
  // A step that expects an error may send a wrong name on purpose.
  const unknown = kind === 'resources' ? [] : outdatedArguments(kind, item, values);
  if (unknown.length > 0 && !expect.error) return { ...stepWith('failed', inWords(unknown)), outdated: unknown };

  await unlessAborted(hearing.begin(connection), signal);
  if (step.subscribe !== undefined) {
    if (!(await unlessAborted(server.watches.watch(connection, key, context.fileEnded), signal)))
      return stepWith('failed', ['The server does not offer subscriptions: it must declare resources.subscribe.']);
    const failures = server.secrets.hide(await hearing.unmet(signal));
    return stepWith(failures.length > 0 ? 'failed' : 'passed', failures);
  }

  const text = stringifyJson(values, 2);
  if (step.result || step.streaming) return inApp(stepWith('passed'), step, { tool: item, arguments: text }, context);
  server.mayHaveState ||= kind === 'tools' && !isReadOnly(item);
  const { locale = 'en-US' } = step;
  const answered = await runs.answer({ server, kind, key, by, arguments: text, answers, signal, locale });
  const { run, reply } = answered;
  if (step.id) context.steps.set(step.id, subjectOf(reply.message));
  if (!isSame(parseJson(text), parseJson(run.arguments))) return { ...stepWith('failed', [EDITED]), runId: run.id };
  // What a call that failed would have sent is not waited for.
  const unheard = run.failure && !expect.error ? [] : server.secrets.hide(await hearing.unmet(signal));
  const judged = await judge(step, expect, answered, unheard, context);
  const outcome = await inApp(judged, step, { tool: item, arguments: text, answered }, context);
  if (expect.error && run.issues?.length) server.faults.add(`The error of ${key} breaks the MCP specification.`);
  if (outcome.status !== 'failed' || unknown.length === 0) return outcome;
  return { ...outcome, failures: [...inWords(unknown), ...outcome.failures], outdated: unknown };
}

/** Rejects if there was no answer to judge. */
export async function runStep(step: SavedStep, context: StepContext): Promise<StepOutcome> {
  const { snapshot: _, ignore: __, ...expectations } = step.expect ?? {};
  const expect = await expand(expectations, context);
  const hearing = new Hearing(context.server, expect);
  try {
    const outcome = await use(step, expect, hearing, context);
    return outcome.status === 'failed' ? { ...outcome, stderr: await hearing.stderr() } : outcome;
  } catch (error) {
    if (error instanceof Fault) Object.assign(error.failure, withStderr(error.failure, await hearing.stderr()));
    throw error;
  } finally {
    hearing.end();
  }
}
