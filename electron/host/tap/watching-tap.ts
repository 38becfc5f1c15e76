import { once } from 'node:events';
import { constants } from 'node:os';
import { finished } from 'node:stream/promises';
import type { StdioDefinition } from '#shared/config/definition.ts';
import { messageOf } from '#shared/failure.ts';
import { formatMebibytes } from '#shared/format.ts';
import { LIMITS } from '#shared/limits.ts';
import { watchSources } from '../servers/source-watcher.ts';
import { isCompiled } from '../servers/toolchains.ts';
import { EVENTS, savedEvent } from '../traffic/recorder.ts';
import { LineSplitter } from '../transports/lines.ts';
import { settlesWithin } from '../waiting.ts';
import { Switchboard, type SwitchboardParts } from './switchboard.ts';

/** How long answers are still waited for, and then written, after the host has closed its end. */
const LAST_ANSWERS_MS = 5000;

/** Stands between this process's own streams and a server that restarts on save. Returns the exit status. */
export async function tapWatching(
  definition: StdioDefinition,
  globs: string[],
  parts: Pick<SwitchboardParts, 'openChannel' | 'capture' | 'say' | 'hide'>,
): Promise<number> {
  const { stdin, stdout, stderr } = process;
  const { capture, say } = parts;
  const folder = process.cwd();
  const flushed = () => new Promise<void>((resolve) => stdout.write('', () => resolve()));
  const switchboard = new Switchboard({
    ...parts,
    catchUp: () => sources.catchUp(),
    toHost: (line) => stdout.write(`${line}\n`),
    toStderr: (line) => stderr.write(`${line}\n`),
    backlog: () => (stdout.writableNeedDrain ? flushed() : undefined),
  });
  const sources = watchSources(
    { globs, folder, isCompiled: isCompiled({ ...definition, dev: { watch: globs } }) },
    (file) => switchboard.restart(savedEvent(file).body, EVENTS.save),
    (error) => say(`Files cannot be watched: ${messageOf(error)}`),
  );
  capture.line({ kind: 'event', body: `Watching ${globs.join(', ')} in ${folder}.` });
  // A save that came before the system was listening.
  void sources.ready.then(sources.catchUp);
  void switchboard.start();

  const lines = new LineSplitter(
    LIMITS.messageBytes,
    (line) => switchboard.fromHost(line),
    () => say(`The host sent more than ${formatMebibytes(LIMITS.messageBytes)} at once, which was not passed on.`),
  );
  const hear = (chunk: Buffer) => lines.push(chunk);
  const hostHasLeft = async () => {
    await finished(stdin.on('data', hear), { writable: false }).catch(() => {});
    lines.flush();
    await settlesWithin(switchboard.untilIdle().then(flushed), LAST_ANSWERS_MS);
    return 0;
  };
  for (const stream of [stdout, stderr]) stream.on('error', () => {});
  const signals = (['SIGINT', 'SIGTERM', 'SIGHUP'] as const).map((signal) =>
    once(process, signal).then(() => 128 + constants.signals[signal]),
  );
  const status = await Promise.race([hostHasLeft(), ...signals]);
  stdin.off('data', hear);
  sources.stop();
  await switchboard.close();
  capture.end();
  return status;
}
