import path from 'node:path';
import { Fault } from '#shared/failure.ts';
import type { FlowPlan } from '#shared/saved/flow.ts';
import type { Host } from '../host/host.ts';
import type { AnsweredRun } from '../host/runs/runs.ts';
import { saveRuns } from '../host/saved/saving.ts';
import { fileNamed } from '../host/saved/writing.ts';
import type { Server } from '../host/servers/server.ts';

const OFFERS_NAMED = 6;

const withMessage = ({ run, reply }: AnsweredRun) => ({ run, message: reply.message });

function describe({ links, offers, warnings, firstNew }: FlowPlan): string[] {
  const left = offers.map(
    ({ step, field, what }) =>
      `${field}${what === field ? '' : ` (${what})`}${step < firstNew ? ` of step ${step + 1}` : ''}`,
  );
  const more = left.length > OFFERS_NAMED ? ` and ${left.length - OFFERS_NAMED} more` : '';
  return [
    ...links.map(({ field, from }) => `Linked ${field} to the answer of step ${from + 1}.`),
    ...(left.length > 0 ? [`Not compared, since it changes: ${left.slice(0, OFFERS_NAMED).join(', ')}${more}.`] : []),
    ...warnings,
  ];
}

/** Before the call, which cannot be taken back. */
export function checkSaving(name: string, ignore: string[] = []): void {
  fileNamed(process.cwd(), name);
  const stray = ignore.find((pointer) => !pointer.startsWith('/'));
  if (stray !== undefined)
    throw new Fault('configuration', `"${stray}" is not a JSON Pointer, such as /structuredContent/id.`);
}

/** For `--save NAME`: a new saved call in the current folder, or the next step of one. Returns what to tell the user. */
export async function saveCall(
  name: string,
  answered: AnsweredRun,
  server: Server,
  _host: Host,
  { ignore, earlier }: { ignore?: string[]; earlier: AnsweredRun[] },
): Promise<string> {
  const folder = process.cwd();
  const file = fileNamed(folder, name);
  const runs = [withMessage(answered)];
  const plan = await saveRuns({ file, folder, server, ignore, runs, earlier: earlier.map(withMessage) });
  const { entry } = server;
  const isDefinedHere = entry.source.kind === 'folder';
  const where = `${plan.firstNew > 0 ? `step ${plan.firstNew + 1} of ` : ''}${path.relative(folder, file)}`;
  const note = `${entry.name} is not defined in this folder, so test needs to be given the server.`;
  return [`Saved as ${where}.`, ...describe(plan), ...(isDefinedHere || plan.firstNew > 0 ? [] : [note])].join('\n');
}
