import { Fault } from '#shared/failure.ts';
import { formatMebibytes } from '#shared/format.ts';
import type { Network } from './network.ts';

/** Fetches a whole body, within a size and a time. */
export async function download(
  network: Network,
  url: URL,
  limitBytes: number,
  deadlineMs: number,
  redirect: 'follow' | 'error' = 'follow',
): Promise<Buffer> {
  const response = await network.fetch(url, { redirect, signal: AbortSignal.timeout(deadlineMs) });
  if (!response.ok) throw new Fault('network', `${url.origin} answered with HTTP ${response.status}.`);
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of response.body ?? []) {
    length += chunk.length;
    if (length > limitBytes)
      throw new Fault('network', `${url.origin} sent more than the limit of ${formatMebibytes(limitBytes)}.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
