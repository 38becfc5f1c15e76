import fs from 'node:fs';
import QuickLRU from 'quick-lru';
import { Fault } from '#shared/failure.ts';
import { asObject, isObject, tryParseJson } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import { SHARED_RUN } from '#shared/traffic.ts';
import type { RunStore, TrafficSink } from '../services.ts';
import { RECORDING_END, RECORDING_FORMAT, RECORDING_VERSIONS, type RecordingHeader } from '../tap/recording.ts';
import { LineSplitter } from '../transports/lines.ts';
import { recordedLine } from './recorded-line.ts';

export type RecordingSink = TrafficSink & Pick<RunStore, 'nextRunId' | 'saveRun'>;

const IDS_KEPT = 100_000;

const idMap = () => new QuickLRU<number, number>({ maxSize: IDS_KEPT });

function readHeader(line: string): RecordingHeader {
  const header = asObject(tryParseJson(line.replace(/^\uFEFF/, '')));
  if (header.format !== RECORDING_FORMAT || !isObject(header.servers))
    throw new Fault('configuration', 'This file is not an export of MCP Workbench, or is cut short in its first line.');
  if (!Object.values(RECORDING_VERSIONS).some((version) => version === header.version))
    throw new Fault('configuration', 'This file was written by a newer version of MCP Workbench.');
  return header as unknown as RecordingHeader;
}

/** Takes one recording into the store, giving its lines and runs numbers of ours. It can go on as the file grows. */
export class Intake {
  /** How many lines could not be read. */
  damaged = 0;
  private header?: RecordingHeader;
  private hasEnded = false;
  private readonly ids = { lines: idMap(), runs: idMap() };

  constructor(
    private readonly file: string,
    private readonly store: RecordingSink,
    /** Says under which server a line of the recording is kept. */
    private readonly serverIdFor: (id: string, header: RecordingHeader) => string,
    /** The end of what was taken in earlier. */
    public offset = 0,
  ) {}

  get isCutShort(): boolean {
    return this.header?.version === RECORDING_VERSIONS.withEnd && !this.hasEnded;
  }

  /** A last line without its end waits for the next time, unless the file is finished. */
  async read(isFinished: boolean): Promise<void> {
    if (!this.header && this.offset > 0) await this.readFrom(0, false, () => this.header !== undefined);
    this.offset = await this.readFrom(this.offset, isFinished);
  }

  private async readFrom(start: number, isFinished: boolean, isEnough = () => false): Promise<number> {
    const lines = new LineSplitter(
      2 * LIMITS.messageBytes - 100,
      (line) => isEnough() || this.take(line),
      () => this.damaged++,
    );
    let [position, end] = [start, start];
    for await (const chunk of fs.createReadStream(this.file, { start, highWaterMark: 2 ** 18 })) {
      lines.push(chunk);
      const last = chunk.lastIndexOf('\n');
      if (last >= 0) end = position + last + 1;
      position += chunk.length;
      if (isEnough()) break;
      await this.store.backlog();
    }
    if (isFinished) lines.flush();
    if (end < position) this.hasEnded = false;
    return isFinished ? position : end;
  }

  private renumber(kind: 'lines' | 'runs', id: number): number {
    const known = this.ids[kind];
    const ours = known.get(id) ?? (kind === 'runs' ? this.store.nextRunId() : this.store.nextId());
    known.set(id, ours);
    return ours;
  }

  private take(line: string): void {
    const { store, header } = this;
    if (!header) {
      this.header = readHeader(line);
      return;
    }
    this.hasEnded = line === RECORDING_END;
    if (this.hasEnded) return;
    const { data } = recordedLine.safeParse(tryParseJson(line));
    if (!data) this.damaged++;
    else if ('run' in data) {
      const { run, response } = data;
      const status = run.status === 'running' ? 'interrupted' : run.status;
      store.saveRun(
        { ...run, status, id: this.renumber('runs', run.id), serverId: this.serverIdFor(run.serverId, header) },
        response,
      );
    } else {
      const { id, serverId, pairId, runId } = data.traffic;
      this.ids.lines.delete(id);
      store.write({
        ...data.traffic,
        id: this.renumber('lines', id),
        serverId: this.serverIdFor(serverId, header),
        pairId: pairId === undefined ? undefined : this.ids.lines.get(pairId),
        runId: runId === undefined || runId === SHARED_RUN ? runId : this.renumber('runs', runId),
      });
    }
  }
}
