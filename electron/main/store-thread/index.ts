import { workerData } from 'node:worker_threads';
import { messageOf } from '#shared/failure.ts';
import { serveParent } from '../threads.ts';
import type { Store } from './store.ts';

export type StoreThread = Store & { openingProblem(): string | undefined };

// node:sqlite warns that it is experimental, which is of no use to a user.
process.removeAllListeners('warning');

void import('./store.ts').then(({ openStore }) => {
  let problem: string | undefined;
  let store: Store;
  try {
    store = openStore(workerData);
  } catch (error) {
    problem = messageOf(error);
    store = openStore(':memory:');
  }
  serveParent({ ...store, openingProblem: () => problem } satisfies StoreThread);
});
