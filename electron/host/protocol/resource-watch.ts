import { asObject } from '#shared/json.ts';
import { resultOf } from './reply.ts';
import type { Session } from './session.ts';

/** Asks to hear when a resource changes. Returns a function that ends that, or undefined if the server cannot tell. */
export async function watchResource(
  { wire, client, capabilities }: Session,
  uri: string,
): Promise<(() => Promise<unknown>) | undefined> {
  if (asObject(capabilities.resources).subscribe !== true) return undefined;
  if (wire.envelope) {
    const subscription = await client.listen({ resourceSubscriptions: [uri] });
    return () => subscription.close();
  }
  resultOf('resources/subscribe', await wire.request('resources/subscribe', { uri }));
  return () => wire.request('resources/unsubscribe', { uri });
}
