import { Fault } from '#shared/failure.ts';
import { readBody } from '../transports/body.ts';
import type { Network } from '../transports/network.ts';
import { networkFault } from '../transports/network-fault.ts';
import { endpointFault } from './faults.ts';

const ERROR_BODY_BYTES = 2 ** 16;

/** A request to a model's endpoint. It follows no redirect, which would carry the key elsewhere. */
export async function requestEndpoint(
  { name, network }: { name: string; network: Network },
  url: URL,
  init: RequestInit,
): Promise<Response> {
  const response = await network.fetch(url, { ...init, redirect: 'manual' }).catch((error) => {
    throw networkFault(error, { url });
  });
  if (response.ok) return response;
  const { text } = await readBody(response, ERROR_BODY_BYTES);
  const location = response.headers.get('location');
  if (!location) throw endpointFault(name, response, text);
  throw new Fault('model', `${name} redirects to ${location}.`, { hint: 'If that is right, use it as the address.' });
}
