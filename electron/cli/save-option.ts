import path from 'node:path';
import { Fault } from '#shared/failure.ts';
import type { FlowPlan } from '#shared/saved/flow.ts';
import type { AnsweredRun } from '../host/runs/runs.ts';
import { applyEdit, UPDATED } from '../host/saved/editing.ts';
import { SAVED_CALLS } from '../host/saved/files.ts';
import { saveRuns } from '../host/saved/saving.ts';
import type { Server } from '../host/servers/server.ts';
import type { Pair } from './target.ts';

const OFFERS_NAMED = 6;

const withMessage = ({ run, reply }: AnsweredRun) => ({ run, message: reply.message });

function describe({ links, offers, warnings, firstNew }: FlowPlan): string[] {
  const left = offers.map(
    ({ step, field, what }) =>
      `${what.includes(' ') ? what : field + (what === field ? '' : ` (${what})`)}${step < firstNew ? ` of step ${step + 1}` : ''}`,
  );
  const more = left.length > OFFERS_NAMED ? ` and ${left.length - OFFERS_NAMED} more` : '';
  return [
    ...links.map(({ field, from }) => `Linked ${field} to the answer of step ${from + 1}.`),
    ...(left.length > 0 ? [`Their values are not compared: ${left.slice(0, OFFERS_NAMED).join(', ')}${more}.`] : []),
    ...warnings,
  ];
}

/** Before the call, which cannot be taken back. */
export function checkSaving(name: string, ignore: string[] = []): void {
  SAVED_CALLS.fileNamed(process.cwd(), name);
  const stray = ignore.find((pointer) => !pointer.startsWith('/'));
  if (stray !== undefined)
    throw new Fault('configuration', `"${stray}" is not a JSON Pointer, such as /structuredContent/id.`);
}

/** For `--save NAME`: a new saved call in the current folder, or the next step of one. Returns what to tell the user. */
export async function saveCall(
  name: string,
  answered: AnsweredRun,
  server: Server,
  { ignore, testEnv, earlier }: { ignore?: string[]; testEnv?: Pair[]; earlier: AnsweredRun[] },
): Promise<string> {
  const folder = process.cwd();
  const file = SAVED_CALLS.fileNamed(folder, name);
  const runs = [withMessage(answered)];
  const plan = await saveRuns({ file, folder, server, ignore, runs, earlier: earlier.map(withMessage) });
  const { entry, watches, secrets } = server;
  const context = { folder, hide: secrets.hide };
  const saved = SAVED_CALLS.valueIn(file);
  const updated = watches.subscribed.filter((uri) =>
    answered.notifications.some(({ method, summary }) => method === UPDATED && summary === uri),
  );
  const said = updated.map((text) => ({ kind: 'update', text }) as const);
  const at = { section: 'steps', index: saved.steps.length - 1 } as const;
  if (said.length > 0) applyEdit(file, { type: 'expect', at, said }, context);
  if (testEnv) {
    const env = { ...secrets.hide(saved.env), ...Object.fromEntries(testEnv) };
    applyEdit(file, { type: 'options', env, shareServer: saved.shareServer === true }, context);
  }
  const number = SAVED_CALLS.valueIn(file).steps.length;
  const isUnknownToCi = entry.source.kind !== 'folder' && plan.firstNew === 0;
  return [
    `Saved as ${number > 1 ? `step ${number} of ` : ''}${path.relative(folder, file)}.`,
    ...updated.map((uri) => `The test subscribes to ${uri}, and expects this update.`),
    ...describe(plan),
    ...(isUnknownToCi ? [`No file here defines ${entry.name}. Unless it is kept, run "test -- COMMAND".`] : []),
  ].join('\n');
}
