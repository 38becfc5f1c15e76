import type { PendingQuestions } from '../../host/approvals/pending-questions.ts';
import type { Apps } from '../../host/apps/apps.ts';
import type { Chat } from '../../host/chat/chat.ts';
import type { WindowEvals } from '../../host/evals/for-window.ts';
import type { Host } from '../../host/host.ts';
import type { LatestRealRuns } from '../../host/real-hosts/latest-runs.ts';
import type { Taps } from '../../host/recordings/taps.ts';
import type { SavedCalls } from '../../host/saved/saved-calls.ts';
import type { Drafts } from '../../host/secrets/drafts.ts';
import type { Desktop } from '../desktop.ts';
import type { Remote } from '../threads.ts';
import type { StatePublisher } from './state-publisher.ts';
import type { StoreClient } from './store-client.ts';

/** What the handlers of the window's requests work with. */
export interface WindowContext {
  host: Host;
  drafts: Drafts;
  chat: Chat;
  apps: Apps;
  saved: SavedCalls;
  evals: WindowEvals;
  taps: Taps;
  realRuns: LatestRealRuns;
  questions: PendingQuestions;
  store: StoreClient;
  state: StatePublisher;
  desktop: Remote<Desktop>;
}
