import { type Handlers, type Outcome, REQUESTS, type RequestName } from '#shared/contract.ts';
import { Cancelled, failureOf } from '#shared/failure.ts';
import { own } from '#shared/json.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Apps } from './apps.ts';

/** Checks a page's request against the contract, and answers it. */
export async function answerRequest(
  handlers: Partial<Handlers>,
  name: string,
  input: unknown,
  secrets: Secrets,
): Promise<Outcome> {
  try {
    const parsed = own(REQUESTS, name)?.input.value.safeParse(input);
    const handler = handlers[name as RequestName];
    if (!parsed?.success || !handler) throw new Error(`The window sent a malformed request: ${name}.`);
    return { value: await handler(parsed.data as never) };
  } catch (error) {
    return error instanceof Cancelled ? { cancelled: true } : { failure: secrets.hide(failureOf(error)) };
  }
}

/** What an App's frame needs of the host, in the window and in the player alike. */
export function appHandlers(apps: Apps) {
  return {
    'apps.open': (source) => apps.open(source),
    'apps.close': ({ id }) => apps.close(id),
    'apps.request': ({ id, method, params, ...shown }) => apps.request(id, method, params, shown),
    'apps.listen': ({ id }) => apps.listen(id),
    'apps.record': ({ source, lines }) => apps.record(source, lines),
    'apps.hasChanged': ({ id }) => apps.hasChanged(id),
  } satisfies Partial<Handlers>;
}
