import { create } from 'zustand';
import type { ListedEval } from '#shared/evals/window.ts';
import { useTurnToSave } from '../chat/Transcript.tsx';
import { request } from '../host/request.ts';
import { act, useHost } from '../host/state.ts';
import { lazyComponent } from '../ui/lazy.tsx';
import { showOverlay } from '../ui/overlays.tsx';
import { type Commands, openPalette, type WindowCommand } from '../window/commands.tsx';
import { openPage, useTabs } from '../window/tabs.ts';
import type { CaseSource } from './CaseDialog.tsx';

const CaseDialog = lazyComponent(() => import('./CaseDialog.tsx'));
const RunDialog = lazyComponent(() => import('./RunDialog.tsx'));

/** By file. Without a row it is all the cases, and without a column the first. */
export const usePlaces = create<Record<string, { row?: number; column?: string } | undefined>>(() => ({}));

const host = useHost.getState;

window.addEventListener('focus', () => act('evals.scan', {}));

export function showEvals(file?: string): void {
  const [shown] = useTabs.getState().tabs.flatMap(({ page }) => (page.type === 'evals' ? page : []));
  openPage({ type: 'evals', file: file ?? host().evals.work?.file ?? shown?.file });
}

export function runEvals(files: ListedEval[]): void {
  showEvals(files.length > 1 ? undefined : files[0]?.file);
  showOverlay(RunDialog, { files });
}

export const editCase = (source: CaseSource) => showOverlay(CaseDialog, source);

async function saveTurn(): Promise<void> {
  const { messageId = Object.keys(host().messages).length } = useTurnToSave.getState();
  useTurnToSave.setState({}, true);
  const turn = await request('evals.caseOfTurn', { messageId });
  editCase({ ...turn, messageId });
}

export const runnable = () => host().evals.files.filter(({ problem }) => !problem);

export const EVAL_COMMANDS = {
  showEvals: { run: () => showEvals() },
  runEval: {
    applies: () => runnable().length > 0,
    run() {
      const choices = runnable().map((listed) => ({ title: listed.name, run: () => runEvals([listed]) }));
      const all = { title: 'All of them', run: () => runEvals(runnable()) };
      if (choices.length > 1) openPalette('Run which eval?', [...choices, all]);
      else choices[0]?.run();
    },
  },
  saveEvalCase: { applies: () => 0 in host().messages, run: saveTurn },
} satisfies Commands<WindowCommand>;
