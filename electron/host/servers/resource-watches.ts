import { Fault, messageOf, type Problem } from '#shared/failure.ts';
import type { Session } from '../protocol/session.ts';
import { watchResource } from '../protocol/subscription.ts';

interface Watch {
  session: Session;
  users: number;
  stopping: ReturnType<typeof watchResource>;
}

/** One subscription serves all who watch a resource, since a legacy server does not count them. */
export class ResourceWatches {
  /** How often each has changed. A count loses none of the changes that come close together. */
  readonly changes = new Map<string, number>();
  /** Those that changed since the window last read them. */
  readonly unread = new Set<string>();
  private readonly watches = new Map<string, Watch>();
  /** A resource that is given up may be the one that is wanted next. */
  private released: Promise<unknown> = Promise.resolve();

  /** Those that the user asked for. They outlast the connection. */
  private readonly subscriptions = new Map<string, AbortController>();

  constructor(private readonly changed: () => void) {}

  get subscribed(): string[] {
    return [...this.subscriptions.keys()];
  }

  /** Lasts until `unsubscribe`, and through restarts. Rejects if the server cannot report changes. */
  async subscribe(session: Session, uri: string): Promise<void> {
    const [earlier, life] = [this.subscriptions.get(uri), new AbortController()];
    this.subscriptions.set(uri, life);
    const watching = this.watch(session, uri, life.signal);
    earlier?.abort();
    this.changed();
    try {
      if (await watching) return;
      throw new Fault('protocol', 'The server does not offer subscriptions.', {
        hint: 'It must declare the capability resources.subscribe.',
      });
    } catch (error) {
      if (this.subscriptions.get(uri) === life && !session.rpc.isEnded) this.unsubscribe(uri);
      throw error;
    }
  }

  unsubscribe(uri: string): void {
    this.subscriptions.get(uri)?.abort();
    this.subscriptions.delete(uri);
    this.changed();
  }

  /** On a new connection. Resolves once the server has answered each. */
  async renew(session: Session, report: (problem: Problem) => void): Promise<void> {
    const lost = (uri: string) => (error: unknown) =>
      session.rpc.isEnded ||
      report({ code: 'listen-failed', level: 'warning', message: `${uri} is subscribed no more. ${messageOf(error)}` });
    await Promise.all(this.subscribed.map((uri) => this.subscribe(session, uri).catch(lost(uri))));
  }

  /** Lasts until the signal aborts. Says whether the server reports changes. */
  async watch(session: Session, uri: string, ended: AbortSignal): Promise<boolean> {
    const known = this.watches.get(uri);
    const watch =
      known?.session === session
        ? known
        : { session, users: 0, stopping: this.released.then(() => watchResource(session, uri)) };
    this.watches.set(uri, watch);
    watch.users++;
    ended.addEventListener('abort', () => {
      if (--watch.users > 0 || this.watches.get(uri) !== watch) return;
      this.watches.delete(uri);
      this.released = watch.stopping.then((stop) => stop?.()).catch(() => {});
    });
    return (await watch.stopping) !== undefined;
  }

  markRead(uri: string): void {
    if (this.unread.delete(uri)) this.changed();
  }

  /** The server may name a part of what is watched. notes://12 is no part of notes://1. */
  heard(changedUri: string): void {
    for (const uri of this.watches.keys()) {
      if (!changedUri.startsWith(uri) || /^[^/:][^/?#]/.test(changedUri.slice(uri.length - 1))) continue;
      this.changes.set(uri, (this.changes.get(uri) ?? 0) + 1);
      this.unread.add(uri);
    }
    this.changed();
  }
}
