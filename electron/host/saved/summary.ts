// A saved call, and what its server said, as the window shows them.

import { MASK } from '#shared/config/secrets.ts';
import { truncate } from '#shared/format.ts';
import { isObject, type Json, pointerPath, pointerSegment, stringifyJson } from '#shared/json.ts';
import type { Run } from '#shared/run.ts';
import { appFieldsOf, describeAction, describeLook } from '#shared/saved/app-actions.ts';
import type { CallSummary, Said, StepSummary } from '#shared/saved/flow.ts';
import type { Expectations, SavedCall, SavedStep } from '#shared/saved/format.ts';
import { allSteps } from '#shared/saved/outcome.ts';
import { without } from '#shared/saved/snapshot.ts';
import type { TrafficRow } from '#shared/traffic.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { UPDATED } from './editing.ts';
import { describeAssertion } from './expectations.ts';
import { targetOf } from './files.ts';
import { describeHearing } from './hearing.ts';

const FIELDS_SHOWN = 200;
const SAID_OFFERED = 12;
/** A notification may follow the answer. */
const SOON_AFTER_MS = 500;

function sendsOf({ notifications = [], progress, log = [] }: Expectations): StepSummary['sends'] {
  return [
    ...notifications.map((one, index) => ({
      words:
        one.method === UPDATED && one.params?.uri
          ? `an update of ${one.params.uri}`
          : describeHearing({ notifications: [one] }),
      path: ['notifications', index],
    })),
    ...(progress ? [{ words: describeHearing({ progress }), path: ['progress'] }] : []),
    ...[log].flat().map((text, index) => ({ words: describeHearing({ log: text }), path: ['log', index] })),
  ];
}

/** The first values of a snapshot. Only those are searched for secrets, each under the name that it has. */
function fieldsOf({ snapshot, ignore = [] }: Expectations, hide: Secrets['hide']): StepSummary['fields'] {
  const fields: StepSummary['fields'] = [];
  const visit = (value: Json, pointer: string, name: string) => {
    const entries = Array.isArray(value) || isObject(value) ? Object.entries(value) : [];
    if (entries.length === 0)
      fields.push({ pointer, value: truncate(stringifyJson(hide({ [name]: value })[name]), 300) });
    for (const [key, child = null] of entries)
      if (fields.length < FIELDS_SHOWN) visit(child, pointer + pointerSegment(key), Array.isArray(value) ? name : key);
  };
  if (snapshot === undefined) return undefined;
  visit(without(snapshot, ignore.map(pointerPath)) ?? null, '', '');
  return fields;
}

function summarizeStep(written: SavedStep, hide: Secrets['hide']): Omit<StepSummary, 'section' | 'index'> {
  const step = hide({ ...written, expect: { ...written.expect, snapshot: undefined } });
  const { error, withinMs, assert = [], ignore = [] } = step.expect;
  const hasApp = appFieldsOf(step).length > 0;
  const staged = step.streaming ? 'while the arguments stream' : step.result && 'with a saved result, and no call';
  const look = [staged, describeLook(step)].filter(Boolean).join('; ');
  return {
    ...targetOf(step),
    id: step.id,
    isSubscription: step.subscribe !== undefined,
    arguments: stringifyJson(step.arguments ?? {}),
    answers: (step.answers ?? []).map(({ elicitation, sampling }) =>
      stringifyJson(elicitation?.content ?? elicitation?.action ?? sampling ?? {}),
    ),
    expects: [
      ...(step.result || step.streaming
        ? []
        : [error ? `it fails${error === true ? '' : ` with ${stringifyJson(error)}`}` : 'it succeeds']),
      ...(hasApp ? ['its App runs without a fault'] : []),
      ...(withinMs ? [`it takes at most ${withinMs} ms`] : []),
      ...assert.map(describeAssertion),
    ],
    sends: sendsOf(step.expect),
    ignored: ignore,
    app: hasApp ? { look, actions: (step.app ?? []).map(describeAction) } : undefined,
    fields: fieldsOf(written.expect ?? {}, hide),
  };
}

export const summarize = (call: SavedCall, hide: Secrets['hide']): CallSummary => ({
  shareServer: call.shareServer ?? false,
  env: hide(call.env ?? {}),
  steps: allSteps(call).map(({ step, ...place }) => ({ ...place, ...summarizeStep(step, hide) })),
});

/** The longest part of a line that has no number, id or time in it. */
const steadyPart = (line: string) =>
  line
    .split(new RegExp(String.raw`[^\s"]*(?:\d|…|${MASK})[^\s"]*`))
    .reduce((longest, part) => (part.trim().length > longest.length ? part.trim() : longest), '');

function saidIn({ kind, method = '', summary }: TrafficRow): Said {
  if (kind === 'stderr') return { kind: 'log', text: steadyPart(summary) };
  if (method === 'notifications/message') return { kind: 'log', text: steadyPart(summary.replace(/^\w+: /, '')) };
  if (method === 'notifications/progress') return { kind: 'progress', text: 'progress' };
  return method === UPDATED ? { kind: 'update', text: summary } : { kind: 'notification', text: method };
}

/** What a server said during some runs, from the latest of its traffic. */
export function saidDuring(runs: Run[], traffic: TrafficRow[]): Said[] {
  const isDuring = ({ id, startedAt }: Run, row: TrafficRow) => {
    const answeredAt = traffic.findLast(({ runId, kind }) => runId === id && kind === 'response')?.time ?? startedAt;
    const next = traffic.find(
      ({ kind, time, runId }) => kind === 'request' && time >= answeredAt && runId && runId > id,
    );
    return (
      row.runId === id ||
      (row.time >= startedAt && row.time <= answeredAt + SOON_AFTER_MS && (!next || row.id < next.id))
    );
  };
  const said = traffic
    .filter(({ kind, direction }) => kind === 'stderr' || (kind === 'notification' && direction === 'in'))
    .filter((row) => !/subscriptions|cancelled/.test(row.method ?? '') && runs.some((run) => isDuring(run, row)))
    .map(saidIn)
    .filter(({ text }) => text.length > 2);
  return [...new Map(said.map((one) => [one.kind + one.text, one])).values()].slice(0, SAID_OFFERED);
}
