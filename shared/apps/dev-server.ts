// A development allowance lets a server's Apps use a dev server on loopback that they do not declare.

import { isLoopback } from '../links.ts';
import type { Approval } from '../questions.ts';

/** The origin to allow for an address, or for its socket. Only loopback has one. */
export function devOriginOf(address: string): string | undefined {
  const url = URL.parse(address.replace(/^ws/, 'http'));
  // A policy cannot name an IPv6 address.
  return url && /^https?:$/.test(url.protocol) && isLoopback(url.hostname) && url.hostname !== '[::1]'
    ? url.origin
    : undefined;
}

/** Not the server's own, so that no version takes the allowance for an approval of its tools. */
export const devFingerprint = (fingerprint: string) => `dev server of ${fingerprint}`;

export const devAllowances = (approvals: Approval[], fingerprint = '') =>
  approvals.filter((approval) => approval.fingerprint === devFingerprint(fingerprint));

export const devOriginsIn = (approvals: Approval[], fingerprint?: string) =>
  devAllowances(approvals, fingerprint).flatMap(({ devOrigin = '' }) => devOriginOf(devOrigin) ?? []);
