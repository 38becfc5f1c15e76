import path from 'node:path';
import { type MessagePort, parentPort, SHARE_ENV, Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';

type ThreadName = 'host-thread' | 'store-thread' | 'work-thread';

/** The functions of another thread. Calls arrive in the order in which they were made. */
export type Remote<Functions extends object> = BirpcReturn<Functions, object>;

function link<Theirs extends object>(port: Worker | MessagePort, ours: object): Remote<Theirs> {
  return createBirpc<Theirs, object>(ours, {
    post: (message) => port.postMessage(message),
    on: (listener) => void port.on('message', listener),
    timeout: -1,
  });
}

export function startThread<Theirs extends object>(name: ThreadName, workerData: unknown, ours: object = {}) {
  // A thread's copy of the variables heeds letter case, which on Windows would hide ComSpec and Path.
  const env = process.platform === 'win32' ? SHARE_ENV : undefined;
  const worker = new Worker(path.join(__dirname, `${name}.cjs`), { workerData, env });
  const remote = link<Theirs>(worker, ours);
  worker.once('error', (error) => remote.$close(error instanceof Error ? error : undefined));
  return { worker, remote };
}

/** Offers functions to the thread that started this one. */
export function serveParent<Theirs extends object>(ours: object): Remote<Theirs> {
  if (!parentPort) throw new Error('This file runs as a worker thread.');
  return link<Theirs>(parentPort, ours);
}
