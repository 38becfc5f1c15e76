// Runs become the steps of a saved call here, for the window and for a command alike.

import fs from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { setValue } from '#shared/config/edit.ts';
import { MASK } from '#shared/config/secrets.ts';
import { Fault } from '#shared/failure.ts';
import { expandTemplate } from '#shared/items.ts';
import { asArray, asObject, type Json, type JsonObject, parseJson, stringifyJson, tryParseJson } from '#shared/json.ts';
import type { Run } from '#shared/run.ts';
import type { FlowPlan, ShownApp } from '#shared/saved/flow.ts';
import type { SavedCall, SavedStep } from '#shared/saved/format.ts';
import { allSteps } from '#shared/saved/outcome.ts';
import type { Server } from '../servers/server.ts';
import { breathing } from '../waiting.ts';
import { withApp } from './app-fields.ts';
import { SAVED_CALLS, targetOf } from './files.ts';
import { type Draft, Flow } from './flow.ts';
import { snapshotOf, subjectOf } from './results.ts';
import { isRead, stepOf, withSteps } from './writing.ts';

/** A run with its answer, both exact where that is still known. */
export interface Answered {
  run: Run;
  message: JsonObject;
}

export interface Saving {
  file: string;
  /** The file's project. */
  folder: string;
  server: Server;
  runs: Answered[];
  /** Runs of the steps that the file has already, in their order. They tell more than a snapshot does. */
  earlier?: Answered[];
  /** The keys of the offers that are not taken. */
  declined?: string[];
  /** More places to leave out. */
  ignore?: string[];
  /** By run: how the window showed its App, and what was recorded in it. */
  apps?: Record<string, ShownApp>;
}

/** A tap records each round of a call that asks for input as a run. The last one is the call, with all the answers. */
export function withRoundsJoined(all: Answered[]): Answered[] {
  let earlier: Json[] = [];
  return all.flatMap(({ run, message }) => {
    const answers = [...earlier, ...asArray(tryParseJson(run.answers ?? ''))];
    const isRound = asObject(message.result).resultType === 'input_required';
    earlier = isRound ? answers : [];
    return isRound ? [] : { run: { ...run, answers: stringifyJson(answers) }, message };
  });
}

async function keyOf({ kind, key, arguments: given }: Run, { catalog, secrets }: Server): Promise<string> {
  if (kind !== 'templates') return key;
  const template = { uriTemplate: key, ...(await catalog.templates.find(key)) };
  return expandTemplate(template, asObject(parseJson(secrets.hide(given)))).replaceAll(encodeURIComponent(MASK), MASK);
}

const answerOf = ({ message }: Answered, folder: string) => snapshotOf(subjectOf(message), folder);

async function draftOf(answered: Answered, saving: Saving, pictures: Set<string>): Promise<Draft> {
  const { server, file, folder, ignore = [], apps } = saving;
  const [{ run }, breathe] = [answered, breathing()];
  const [key, answer] = [await keyOf(run, server), answerOf(answered, folder)];
  await breathe();
  const sent = { read: key, arguments: parseJson(run.arguments), answers: parseJson(run.answers ?? '[]') };
  const call = stepOf(run, sent, answer, folder, server.secrets, ignore);
  await breathe();
  const shown = run.kind === 'tools' && run.appUri !== undefined && { app: [], ...apps?.[run.id] };
  const step = shown ? withApp(call, shown, { file, folder, pictures, hide: server.secrets.hide }) : call;
  if (!step.expect) return { step, answers: [] };
  return { step, exact: { sent, at: run.startedAt }, answers: [answer] };
}

/** The steps that a new one can use. Each earlier run goes to the last step that it can be of. */
export function draftsIn(call: SavedCall | undefined, earlier: Answered[], folder: string): Draft[] {
  const left = [...earlier];
  const drafts = [...(call?.setup ?? []), ...(call?.steps ?? [])].toReversed().map((step) => {
    const last = left.at(-1);
    const isOfIt = last && (isRead(last.run) ? step.read !== undefined : last.run.key === targetOf(step).key);
    return { step, answers: isOfIt ? left.splice(-1).map((answered) => answerOf(answered, folder)) : [] };
  });
  return drafts.reverse();
}

/** The steps of the file, if there is one, and then the new ones. */
async function flowOf(saving: Saving) {
  const { file, folder, server, runs, earlier = [], declined } = saving;
  const call = fs.existsSync(file) ? SAVED_CALLS.valueIn(file) : undefined;
  if (call && call.server !== server.entry.name)
    throw new Fault('configuration', `${file} is a saved call of ${call.server}, and not of ${server.entry.name}.`, {
      hint: 'Choose another name.',
    });
  const actions = allSteps<SavedStep>(call ?? {}).flatMap(({ step }) => step.app ?? []);
  const pictures = new Set(actions.flatMap(({ picture }) => picture ?? []));
  const drafts = draftsIn(call, earlier, folder);
  const firstNew = drafts.length;
  for (const answered of runs) drafts.push(await draftOf(answered, saving, pictures));
  const { steps, baselines, plan } = await new Flow(drafts, server.secrets.hide, declined, call?.cleanup).built();
  const keys = steps.map((step) => targetOf(step).key);
  for (const [index, { expect }] of steps.entries()) {
    if (index < firstNew || !expect) continue;
    if (expect.error) plan.warnings.push(`Step ${index + 1} ended in an error, so the test expects that error.`);
    if (expect.snapshot === undefined)
      plan.warnings.push(`The answer of step ${index + 1} is too large for a snapshot, so it is not compared.`);
  }
  return { call, steps, baselines, plan: { ...plan, name: SAVED_CALLS.nameOf(file), keys, firstNew } };
}

/** Writes nothing. */
export const planSaving = async (saving: Saving): Promise<FlowPlan> => (await flowOf(saving)).plan;

/** Makes the file, or adds to its steps. It begins again if another process has written that meanwhile. */
export async function saveRuns(saving: Saving): Promise<FlowPlan> {
  const { file, server } = saving;
  const { call, steps, baselines, plan } = await flowOf(saving);
  const setup = baselines.length > 0 ? baselines : undefined;
  let isSaved = !call && SAVED_CALLS.create(file, { server: server.entry.name, setup, steps });
  if (call)
    SAVED_CALLS.edit(file, (text, now) => {
      isSaved = isDeepStrictEqual(now, call);
      if (!isSaved) return text;
      return baselines.reduce((edited, step) => setValue(edited, ['setup', -1], step), withSteps(text, call, steps));
    });
  return isSaved ? plan : saveRuns(saving);
}
