import path from 'node:path';
import type { TrafficFilter } from '#shared/contract.ts';
import { Fault } from '#shared/failure.ts';
import { plural } from '#shared/format.ts';
import type { Run } from '#shared/run.ts';
import { SHARED_RUN, type TrafficEntry } from '#shared/traffic.ts';
import { shortHash } from '../hash.ts';
import { writeWhole } from '../storage/writing.ts';
import { RECORDING_END, type Recorded, recordingHeader } from '../tap/recording.ts';
import { Intake, type RecordingSink } from './intake.ts';

const LINES_AT_A_TIME = 500;
const CHUNK_LENGTH = 2 ** 20;

export interface ExportSource {
  /** Of servers, by id. */
  names: Record<string, string>;
  selection(filter: TrafficFilter): Promise<{ ids: number[]; serverIds: string[] }>;
  /** Those that are still there, from the first. It may stop early, and says how many ids it took. */
  lines(ids: number[]): Promise<{ lines: TrafficEntry[]; taken: number }>;
  run(id: number): Promise<Run | undefined>;
  response(id: number): Promise<string | undefined>;
  /** A secret may have become known after it was stored. */
  hide(recorded: Recorded): Recorded;
}

async function* records(source: ExportSource, ids: number[], runIds: Set<number>): AsyncGenerator<Recorded> {
  for (let start = 0; start < ids.length; ) {
    const { lines, taken } = await source.lines(ids.slice(start, start + LINES_AT_A_TIME));
    start += taken;
    for (const traffic of lines) {
      if (traffic.runId !== undefined && traffic.runId !== SHARED_RUN) runIds.add(traffic.runId);
      yield { traffic };
    }
  }
  for (const id of runIds) {
    const run = await source.run(id);
    if (run) yield { run: { ...run, beginning: undefined }, response: await source.response(id) };
  }
}

/** Writes the lines that a filter shows, with their runs. */
export async function exportTraffic(file: string, filter: TrafficFilter, source: ExportSource): Promise<void> {
  const { ids, serverIds } = await source.selection(filter);
  async function* chunks() {
    let chunk = recordingHeader(
      Object.fromEntries(Object.entries(source.names).filter(([id]) => serverIds.includes(id))),
    );
    for await (const record of records(source, ids, new Set(filter.runId === undefined ? [] : [filter.runId]))) {
      chunk += `${JSON.stringify(source.hide(record))}\n`;
      if (chunk.length < CHUNK_LENGTH) continue;
      yield chunk;
      chunk = '';
    }
    yield `${chunk}${RECORDING_END}\n`;
  }
  await writeWhole(file, chunks());
}

/** Takes in an export. Returns the names of its servers by their new ids, and what is wrong with the file. */
export async function importTraffic(
  file: string,
  sink: RecordingSink,
): Promise<{ names: Record<string, string>; problem?: string }> {
  const prefix = shortHash(file, Date.now());
  const given = new Map<string, string>();
  const intake = new Intake(file, sink, (id, { servers }) => {
    // Never the id of a server here: its lines must not pass for ours.
    const serverId = `imported-${prefix}-${id.slice(0, 40)}`;
    given.set(serverId, String(servers[id] ?? 'server').slice(0, 80));
    return serverId;
  });
  await intake.read(true);
  const { isCutShort, damaged } = intake;
  if (given.size === 0)
    throw new Fault('configuration', `${file} ${isCutShort ? 'is cut short, and ' : ''}holds no traffic.`);
  // The names go on saying so after the notice is gone.
  const label = path.basename(file) + (isCutShort || damaged > 0 ? ', incomplete' : '');
  const names = Object.fromEntries([...given].map(([id, name]) => [id, `${name} (${label})`]));
  if (isCutShort) return { names, problem: `${file} is cut short. What it holds is shown.` };
  if (damaged > 0)
    return { names, problem: `${plural(damaged, 'line')} of ${file} could not be read. The rest is shown.` };
  return { names };
}
