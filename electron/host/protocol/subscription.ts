import { Fault, type Problem } from '#shared/failure.ts';
import { asObject, type JsonObject } from '#shared/json.ts';
import { keepListening, type ListeningStream } from '../transports/listening.ts';
import { deferred } from '../waiting.ts';
import { resultOf } from './reply.ts';
import type { Session } from './session.ts';

/** Opens a subscription of 2026-07-28. Its answer, if one ever comes, ends it. */
export async function subscribe(
  { rpc }: Session,
  notifications: JsonObject,
  signal?: AbortSignal,
): Promise<ListeningStream> {
  const method = 'subscriptions/listen';
  const acknowledged = deferred();
  const answered = rpc.request(method, { notifications }, { signal, onAcknowledged: acknowledged.resolve });
  const ended = answered.then((reply) => {
    resultOf(method, reply);
    throw new Fault('protocol', `The server ended ${method} without acknowledging it.`);
  });
  await Promise.race([acknowledged.promise, ended]);
  return { ended: ended.catch(() => ({})) };
}

/**
 * Says when any listening stream of the connection is back after a gap, or cannot be opened.
 * On 2026-07-28 it also opens the one for the lists that can change, without which a server is silent.
 */
export async function listenForChanges(
  session: Session,
  onReopened: () => void,
  report: (problem: Problem) => void,
): Promise<void> {
  const { rpc, capabilities } = session;
  rpc.listening.on('reopened', onReopened).on('failed', report);
  const changing = ['tools', 'resources', 'prompts'].filter(
    (name) => asObject(capabilities[name]).listChanged === true,
  );
  if (!rpc.envelope || changing.length === 0) return;
  const filter = Object.fromEntries(changing.map((name) => [`${name}ListChanged`, true]));
  const open = () => subscribe(session, filter);
  await keepListening('subscriptions/listen for the lists', open, rpc.noteListening, rpc.endSignal);
}

/** Asks to hear when a resource changes. Returns a function that ends that, or undefined if the server cannot tell. */
export async function watchResource(session: Session, uri: string): Promise<(() => Promise<unknown>) | undefined> {
  const { rpc, capabilities } = session;
  if (asObject(capabilities.resources).subscribe !== true) return undefined;
  const watch = new AbortController();
  if (rpc.envelope) {
    const open = () => subscribe(session, { resourceSubscriptions: [uri] }, watch.signal);
    const first = await open();
    void keepListening(
      `subscriptions/listen for ${uri}`,
      async (isFirst) => (isFirst ? first : open()),
      rpc.noteListening,
      AbortSignal.any([watch.signal, rpc.endSignal]),
    );
  } else {
    resultOf('resources/subscribe', await rpc.request('resources/subscribe', { uri }));
  }
  const mayHaveChanged = () => rpc.listener.notification('notifications/resources/updated', { uri });
  rpc.listening.on('reopened', mayHaveChanged);
  return async () => {
    rpc.listening.off('reopened', mayHaveChanged);
    watch.abort();
    if (!rpc.envelope) await rpc.request('resources/unsubscribe', { uri });
  };
}
