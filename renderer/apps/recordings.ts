// What is recorded in the App on the stage, and what Save makes of it.

import { useEffect } from 'react';
import { create } from 'zustand';
import { linesOf, type Take, type Watched } from '#shared/apps/recording.ts';
import { itemId } from '#shared/items.ts';
import type { Run } from '#shared/run.ts';
import type { ShownApp } from '#shared/saved/flow.ts';
import { request } from '../host/request.ts';
import { runCommand } from '../window/commands.tsx';
import type { DrawerProps } from './preview-store.ts';
import { lookOf, stagedOf } from './states.ts';

const POLL_MS = 200;
/** The player waits a little longer for a call that an App makes as it loads. */
const LOADING_MS = 3000;

export interface Recording extends Take, Omit<Watched, 'gestures'>, Pick<ShownApp, 'staged'> {
  mode: DrawerProps['mode'];
  phase: { is: 'loading'; frameBefore?: string } | { is: 'on'; frameId: string } | { is: 'stopped' | 'cut short' };
}

/** By tool and arguments, so that one outlasts a restart on save. */
const useRecordings = create<Record<string, Recording | undefined>>(() => ({}));
const keyOf = (run: Run) => `${itemId(run)} ${run.arguments}`;
const recordingOf = (run: Run) => useRecordings.getState()[keyOf(run)];

export const useRecording = (run: Run) => useRecordings((all) => all[keyOf(run)]);
export const isUnderWay = (recording?: Recording) => /loading|on/.test(recording?.phase.is ?? '');
export const useIsRecording = (run: Run) => useRecordings((all) => isUnderWay(all[keyOf(run)]));
export const discard = (run: Run) => useRecordings.setState({ [keyOf(run)]: undefined });

export function amend(run: Run, change: (recording: Recording) => Partial<Recording>): void {
  const recording = recordingOf(run);
  if (recording) useRecordings.setState({ [keyOf(run)]: { ...recording, ...change(recording) } });
}

export function record({ run, feed, real, mode, frameId, reload }: DrawerProps): void {
  const phase = { is: 'loading', frameBefore: frameId } as const;
  const staged = feed === real ? undefined : stagedOf(feed);
  useRecordings.setState({ [keyOf(run)]: { gestures: [], deeds: [], removed: [], appeared: [], staged, mode, phase } });
  reload();
}

async function catchUp(run: Run): Promise<void> {
  const { phase } = recordingOf(run) ?? {};
  if (phase?.is !== 'on') return;
  const id = phase.frameId;
  const [watched, deeds] = [await request('apps.watch', { id }), await request('apps.deeds', { id })];
  amend(run, ({ gestures, phase: now }) => {
    if (now !== phase) return {};
    return watched
      ? { ...watched, deeds, gestures: [...gestures, ...watched.gestures] }
      : { phase: { is: 'cut short' } };
  });
  if (watched?.isSaveWanted) runCommand('saveFile');
}

export async function stop(run: Run): Promise<void> {
  await catchUp(run);
  amend(run, () => ({ phase: { is: 'stopped' } }));
}

/** The App on the stage, and until when it was left to itself. */
let onStage: (Pick<DrawerProps, 'mode' | 'frameId'> & { runId: number }) | undefined;
let aloneUntil = 0;

window.addEventListener('blur', () => {
  if (document.activeElement instanceof HTMLIFrameElement) aloneUntil = Math.min(aloneUntil, Date.now());
});

/** Follows the App on the stage, whether or not the drawer is open. */
export function useRecorder({ run, mode, frameId, isReady }: DrawerProps): void {
  const { phase } = useRecording(run) ?? {};
  useEffect(() => {
    if (frameId !== onStage?.frameId || !isReady) aloneUntil = Date.now() + LOADING_MS;
    onStage = { runId: run.id, mode, frameId };
  }, [run.id, mode, frameId, isReady]);
  useEffect(() => {
    if (phase?.is === 'loading' && isReady && frameId && frameId !== phase.frameBefore)
      void request('apps.watch', { id: frameId }).then(() =>
        amend(run, ({ phase: now }) => (now === phase ? { phase: { is: 'on', frameId } } : {})),
      );
    if (phase?.is !== 'on') return;
    const timer = setInterval(catchUp, POLL_MS, run);
    return () => clearInterval(timer);
  }, [run, phase, frameId, isReady]);
}

/** What goes into a run's step. With no recording, that is how its App is shown, and what it called as it loaded. */
export async function shownAppOf(run: Run): Promise<ShownApp | undefined> {
  if (run.kind !== 'tools' || !run.appUri) return undefined;
  await catchUp(run);
  const recording = recordingOf(run);
  const actionsOf = (take: Take) => linesOf(take).flatMap(({ action }) => action ?? []);
  if (recording) return { ...lookOf(recording.mode, true), staged: recording.staged, app: actionsOf(recording) };
  if (onStage?.runId !== run.id) return undefined;
  const deeds = await request('apps.deeds', { id: onStage.frameId ?? '' });
  const unasked = deeds.filter((deed) => 'called' in deed && deed.at < aloneUntil);
  return { ...lookOf(onStage.mode), app: actionsOf({ gestures: [], removed: [], deeds: unasked }) };
}
