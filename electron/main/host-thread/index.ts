// The host runs on a thread of the main process, so that nothing a server sends can hold up the window's input.

import { workerData } from 'node:worker_threads';
import type { Handlers, Outcome } from '#shared/contract.ts';
import { Cancelled, failureOf } from '#shared/failure.ts';
import type { OpenRequest } from '../../cli/window-arguments.ts';
import { PendingQuestions } from '../../host/approvals/pending-questions.ts';
import { Apps } from '../../host/apps/apps.ts';
import { answerRequest, appHandlers } from '../../host/apps/page-requests.ts';
import { Chat } from '../../host/chat/chat.ts';
import { WindowEvals } from '../../host/evals/for-window.ts';
import { createHost, type Host } from '../../host/host.ts';
import { loginShellEnvironment } from '../../host/launch/login-shell.ts';
import { LatestRealRuns } from '../../host/real-hosts/latest-runs.ts';
import { Taps } from '../../host/recordings/taps.ts';
import { SavedCalls } from '../../host/saved/saved-calls.ts';
import { Drafts } from '../../host/secrets/drafts.ts';
import { saveStateFiles } from '../../host/storage/state-file.ts';
import type { Desktop } from '../desktop.ts';
import { type Remote, serveParent } from '../threads.ts';
import { chatHandlers } from './chat-handlers.ts';
import type { WindowContext } from './context.ts';
import { evalHandlers } from './eval-handlers.ts';
import { otherHostHandlers } from './other-host-handlers.ts';
import { recordingHandlers, restoreImportedNames } from './recording-handlers.ts';
import { runHandlers } from './run-handlers.ts';
import { serverHandlers } from './server-handlers.ts';
import { open, restore } from './startup.ts';
import { StatePublisher } from './state-publisher.ts';
import { StoreClient } from './store-client.ts';
import { saveFile, windowHandlers } from './window-handlers.ts';
import { checkSchema } from './work.ts';

export interface HostThreadData {
  dataFolder: string;
  request: OpenRequest;
}

const { dataFolder, request: firstRequest }: HostThreadData = workerData;
const state = new StatePublisher((event) => void desktop.emit.asEvent(event));
const store = new StoreClient(dataFolder, state);
const questions = new PendingQuestions(state.publish);

const host: Host = createHost({
  dataFolder,
  ask: questions.ask,
  isAttended: true,
  electron: async () => (await import('../../cli/electron-runtime.ts')).electronCommand(),
  traffic: store,
  listCache: store,
  runStore: store,
  publish: state.publish,
  prepareEnvironment: loginShellEnvironment(() => {
    host.secrets.addEnvironment(process.env);
    void ready.then(() => host.servers.reload());
  }),
  openBrowser: (url) => desktop.openLink(url),
  systemProxy: (url) => desktop.systemProxy(url),
  showDebugger: (server, address) => void desktop.showDebugger.asEvent(server, address),
  checkSchema,
});

function showNotice(error: unknown): void {
  if (!(error instanceof Cancelled)) host.notify('host', failureOf(error));
}

const hostThread = {
  async request(name: string, input: unknown): Promise<Outcome> {
    await ready;
    const outcome = await answerRequest(handlers, name, input, host.secrets);
    // The window's state is never older than an answer that it holds.
    state.flush();
    return outcome;
  },
  servedApp: (url: string) => apps.served(url),
  open: (request: OpenRequest) => ready.then(() => open(context, request)).catch(showNotice),
  async shutDown(): Promise<void> {
    await ready;
    await Promise.all([chat.stop(), evals.stop(), taps.stop(), realRuns.stop()]);
    await host.servers.stopAll();
    saveStateFiles();
    await store.close();
  },
};
export type HostThread = typeof hostThread;

const desktop: Remote<Desktop> = serveParent<Desktop>(hostThread);
const drafts = new Drafts(store, host.secrets);
const chat = new Chat(host, store);
const apps: Apps = new Apps({ ...host, chat, drafts, saveFile: (name, content) => saveFile(desktop, name, content) });
const saved = new SavedCalls(host);
const evals = new WindowEvals(host, store.saveTrial);
const taps = new Taps(
  {
    dataFolder,
    notify: host.notify,
    sourceChanged(serverId, at) {
      const server = host.servers.find(serverId);
      if (server) server.dev.changedElsewhereAt = at;
      server?.publish();
    },
    offerServer: (entry) => host.servers.find(entry.id) ?? host.servers.addUnsaved(entry),
  },
  store,
);
const realRuns = new LatestRealRuns(host);
const context: WindowContext = {
  host,
  drafts,
  chat,
  apps,
  saved,
  evals,
  taps,
  realRuns,
  questions,
  store,
  state,
  desktop,
};
const handlers: Handlers = {
  ...windowHandlers(context),
  ...serverHandlers(context),
  ...runHandlers(context),
  ...chatHandlers(context),
  ...evalHandlers(context),
  ...appHandlers(apps),
  ...recordingHandlers(context),
  ...otherHostHandlers(context),
};

// A fault of ours should cost one action, not every connection.
process.on('uncaughtException', showNotice).on('unhandledRejection', showNotice);

const ready: Promise<void> = store
  .open()
  .then(async () => {
    await Promise.all([
      restore(context, firstRequest),
      chat.restore().catch(showNotice),
      taps.start().catch(showNotice),
      restoreImportedNames(context),
    ]);
    host.models.publish();
    host.accounts.publish();
    host.approvals.publish();
    host.answers.publish();
    // Not awaited: a link is reviewed in the window, which needs its requests answered.
    open(context, firstRequest).catch(showNotice);
  })
  .catch(showNotice);
