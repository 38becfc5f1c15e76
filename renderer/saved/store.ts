import { create } from 'zustand';
import { request } from '../host/request.ts';
import { openPage } from '../tabs/store.ts';

export const useSelectedCall = create<{ file?: string }>(() => ({}));

export function showSavedCalls(file = useSelectedCall.getState().file): void {
  useSelectedCall.setState({ file });
  openPage({ type: 'saved' });
}

/** As a new file, or as the next step of one. */
export const saveCall = async (runId: number, into?: string) =>
  showSavedCalls(await request('saved.create', { runId, into }));
