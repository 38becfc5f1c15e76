import { Fault } from '#shared/failure.ts';
import { formatMebibytes } from '#shared/format.ts';
import type { Network } from './network.ts';

const START_BYTES = 2 ** 20;

/** Stops just past the limit, and then keeps only the start. */
async function readBytes(response: Response, limit: number): Promise<{ bytes: Buffer; isWhole: boolean }> {
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > limit) return { bytes: Buffer.concat(chunks, Math.min(limit, START_BYTES)), isWhole: false };
  }
  return { bytes: Buffer.concat(chunks), isWhole: true };
}

export async function readBody(response: Response, limit: number): Promise<{ text: string; isWhole: boolean }> {
  const { bytes, isWhole } = await readBytes(response, limit);
  return { text: new TextDecoder().decode(bytes), isWhole };
}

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
  const { bytes, isWhole } = await readBytes(response, limitBytes);
  if (!isWhole) throw new Fault('network', `${url.origin} sent more than the limit of ${formatMebibytes(limitBytes)}.`);
  return bytes;
}
