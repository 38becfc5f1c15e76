// `subscribe` and `traffic`.

import { plural } from '#shared/format.ts';
import { asObject, stringifyJson, tryParseJson } from '#shared/json.ts';
import type { TrafficEntry } from '#shared/traffic.ts';
import { settlesWithin, unlessAborted } from '../../host/waiting.ts';
import { command } from '../command.ts';
import { printLong } from '../long-output.ts';
import { EXIT, printDiagnostic, printResult } from '../report.ts';
import type { Target, TargetOptions } from '../target.ts';
import { withServer } from '../with-server.ts';
import { keptAs } from './client.ts';

export function subscribe(uri: string, target: Target, options: TargetOptions & { off?: boolean }): Promise<number> {
  keptAs(target, options);
  return withServer(target, options, async (server) => {
    if (options.off) server.watches.unsubscribe(uri);
    else await server.watches.subscribe(await server.start(), uri);
    const { subscribed } = server.watches;
    const said = options.off ? `Unsubscribed from ${uri}.` : `Subscribed to ${uri}. "traffic" prints its updates.`;
    await printResult(`${options.json ? JSON.stringify({ subscribed }) : said}\n`);
    return EXIT.success;
  });
}

function formatLine({ kind, method, summary, body }: TrafficEntry): string {
  if (kind !== 'notification') return `${kind}: ${body}`;
  const { level, data } = asObject(asObject(tryParseJson(body)).params);
  if (method === 'notifications/message')
    return `log ${level}: ${typeof data === 'string' ? data : stringifyJson(data ?? null)}`;
  return `${method} ${summary}`.trim();
}

const asJson = ({ time, kind, method, body }: TrafficEntry) => ({
  time: new Date(time).toISOString(),
  kind,
  ...(kind === 'notification' ? { method, params: asObject(tryParseJson(body)).params } : { text: body }),
});

/** It starts nothing, so that the last words of a crash can be read. */
export async function traffic(target: Target, options: TargetOptions & { wait?: number }): Promise<number> {
  const { unasked } = keptAs(target, options);
  if (options.wait) await unlessAborted(settlesWithin(unasked.any(), options.wait * 1000), command().signal);
  const { lines, dropped } = unasked.take();
  if (dropped > 0) printDiagnostic(`${plural(dropped, 'earlier line')} did not fit. The window has them.`);
  if (options.json) await printResult(`${stringifyJson({ traffic: lines.map(asJson), dropped })}\n`);
  else if (lines.length === 0) printDiagnostic('It has said nothing since the last time.');
  else await printLong(lines.map((line) => `${formatLine(line)}\n`).join(''), options);
  return EXIT.success;
}
