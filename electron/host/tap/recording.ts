import fs from 'node:fs';
import path from 'node:path';
import type { Definition } from '#shared/config/definition.ts';
import { formatMebibytes } from '#shared/format.ts';
import type { Run } from '#shared/run.ts';
import type { TrafficEntry } from '#shared/traffic.ts';
import { settlesWithin } from '../waiting.ts';

export const RECORDING_FORMAT = 'mcp-workbench-recording';
/** Version 2 promises a last line, by which a cut is known. `tap` can be killed at any time, so it promises none. */
export const RECORDING_VERSIONS = { openEnded: 1, withEnd: 2 };
export const RECORDING_END = '{"end":true}';

/** A recording is one of these on each line, the header first. `tap` writes one, and an export is one. */
export interface RecordingHeader {
  format: typeof RECORDING_FORMAT;
  version: number;
  /** Names by id. */
  servers: Record<string, string>;
  /** The process that is writing it, and the server that it stands before, with secrets masked. */
  tap?: { pid: number; definition?: Definition; label?: string };
}

export type Recorded = { traffic: TrafficEntry } | { run: Run; response?: string };

export function recordingHeader(servers: Record<string, string>, tap?: RecordingHeader['tap']): string {
  const version = tap ? RECORDING_VERSIONS.openEnded : RECORDING_VERSIONS.withEnd;
  return `${JSON.stringify({ format: RECORDING_FORMAT, version, servers, tap })}\n`;
}

export const RECORDING_SUFFIX = '.jsonl';
/** Past this much that the disk has not taken yet, recording ends. The host and the server are never slowed. */
const BACKLOG_BYTES = 600 * 2 ** 20;
const CLOSING_MS = 2000;
let filesMade = 0;

export const tapFolder = (dataFolder: string) => path.join(dataFolder, 'tap');

/** The file that `tap` appends to and the window takes in. No failure of it is passed on. */
export class RecordingFile {
  private stream?: fs.WriteStream;
  private room = 0;

  constructor(
    dataFolder: string,
    header: string,
    private readonly limitBytes: number,
    private readonly warn: (reason: string) => void,
  ) {
    const folder = tapFolder(dataFolder);
    try {
      fs.mkdirSync(folder, { recursive: true });
      const sizeOf = (name: string) => fs.statSync(path.join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
      this.room = fs.readdirSync(folder).reduce((room, name) => room - sizeOf(name), limitBytes);
      const file = path.join(folder, `${Date.now()}.${++filesMade}-${process.pid}${RECORDING_SUFFIX}`);
      this.stream = fs.createWriteStream(file, { flags: 'ax', mode: 0o600 });
      this.stream.on('error', (error) => this.stop(error.message)).write(header);
    } catch (error) {
      this.stop((error as Error).message);
    }
  }

  get isOpen(): boolean {
    return this.stream !== undefined;
  }

  write(entry: Recorded): void {
    const line = `${JSON.stringify(entry)}\n`;
    this.room -= line.length;
    if (!this.stream) return;
    if (this.room < 0)
      this.stop(`the recording has reached the limit for stored traffic, ${formatMebibytes(this.limitBytes)}`);
    else if (this.stream.writableLength > BACKLOG_BYTES) this.stop('the disk cannot keep up');
    else this.stream.write(line);
  }

  stop(reason: string): void {
    const said = `Nothing more is recorded: ${reason}.`;
    const traffic = {
      id: 0,
      time: Date.now(),
      serverId: '',
      kind: 'event',
      summary: said,
      body: said,
      size: said.length,
      failed: true,
    };
    if (this.stream?.writable) this.stream.end(`${JSON.stringify({ traffic })}\n`);
    this.stream = undefined;
    this.warn(said);
  }

  async close(): Promise<void> {
    const { stream } = this;
    this.stream = undefined;
    if (stream) await settlesWithin(new Promise((resolve) => stream.end(resolve)), CLOSING_MS);
  }
}
