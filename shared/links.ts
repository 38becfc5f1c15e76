import { Fault, type Side } from './failure.ts';

export const isLoopback = (hostname: string) => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** Only these addresses are handed to the browser, whoever asks. */
export function isOpenable(address: string): boolean {
  if (!URL.canParse(address)) return false;
  const { protocol, hostname } = new URL(address);
  return protocol === 'https:' || (protocol === 'http:' && isLoopback(hostname));
}

export const isLoopbackAddress = (address = '') => URL.canParse(address) && isLoopback(new URL(address).hostname);

export function refuseUnopenable(address: string, side: Side): void {
  if (!isOpenable(address)) throw new Fault(side, 'Only https addresses, and http on this machine, are opened.');
}

/** The last part of a URI, as the name of a file. */
export const fileNameOf = (uri: string | undefined) => uri?.split(/[/:]/).findLast(Boolean);
