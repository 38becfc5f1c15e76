import fs from 'node:fs';
import path from 'node:path';
import type { Definition } from '#shared/config/definition.ts';
import { readEntry, writeEntry } from '#shared/config/entry.ts';
import { moveSecretsToInputs } from '#shared/config/secrets.ts';
import { failureOf } from '#shared/failure.ts';
import { plural } from '#shared/format.ts';
import type { ServerEntry } from '../config/entry.ts';
import type { ValueStore } from '../services.ts';
import type { Notify } from '../storage/state-file.ts';
import { RECORDING_SUFFIX, type RecordingHeader, tapFolder } from '../tap/recording.ts';
import { EVENTS } from '../traffic/recorder.ts';
import type { Intake, RecordingSink } from './intake.ts';

const STATE_KEY = 'taps';
const POLL_MS = 200;

interface TapState {
  /** How far each recording has been taken in. */
  offsets: Record<string, number>;
  servers: Record<string, { name: string; definition: Definition; label?: string }>;
}

interface TapStore extends RecordingSink, ValueStore {
  /** Whether all that was written so far is on the disk. */
  isLasting(): Promise<boolean>;
}

interface TapHost {
  dataFolder: string;
  /** Puts a server in the tree, unless one with its id is there. */
  offerServer(entry: ServerEntry): void;
  sourceChanged?(serverId: string, at: number): void;
  notify: Notify;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

/** Its secrets were not recorded, so they are asked for. It came from a file, so it starts only once it is trusted. */
function tappedEntry(
  id: string,
  { name, definition: given, label = 'Tapped' }: TapState['servers'][string],
): ServerEntry {
  const { definition, inputs } = moveSecretsToInputs({
    name,
    definition: readEntry(writeEntry(given)),
    format: 'literal',
    inputs: [],
  });
  return {
    id,
    name,
    definition,
    inputs,
    format: inputs.length > 0 ? 'vscode' : 'literal',
    runOn: { kind: 'local' },
    source: { kind: 'tap', label },
  };
}

/** Takes in what `tap` records: as it happens, or all that piled up while the window was closed. */
export class Taps {
  private state: TapState = { offsets: {}, servers: {} };
  private readonly intakes = new Map<string, Intake | undefined>();
  private readonly folder: string;
  private readonly sink: RecordingSink;
  private timer?: NodeJS.Timeout;
  private reading: Promise<void> = Promise.resolve();

  constructor(
    private readonly host: TapHost,
    private readonly store: TapStore,
  ) {
    this.folder = tapFolder(host.dataFolder);
    this.sink = {
      nextId: () => store.nextId(),
      nextRunId: () => store.nextRunId(),
      backlog: () => store.backlog(),
      saveRun: (run, response) => store.saveRun(run, response),
      write(entry) {
        if (entry.kind === 'event' && entry.method === EVENTS.save) host.sourceChanged?.(entry.serverId, entry.time);
        store.write(entry);
      },
    };
  }

  async start(): Promise<void> {
    this.state = { ...this.state, ...JSON.parse((await this.store.value(STATE_KEY)) ?? '{}') };
    for (const [id, server] of Object.entries(this.state.servers)) this.host.offerServer(tappedEntry(id, server));
    const poll = () => {
      this.reading = this.readAll().finally(() => this.timer?.refresh());
    };
    this.timer = setTimeout(poll, POLL_MS);
  }

  async stop(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    await this.reading;
  }

  forget(serverId: string): void {
    delete this.state.servers[serverId];
    void this.save();
  }

  private async readAll(): Promise<void> {
    const names = await fs.promises.readdir(this.folder).catch(() => []);
    for (const name of names.filter((name) => name.endsWith(RECORDING_SUFFIX)).sort()) {
      await this.read(name).catch((error) => {
        this.intakes.set(name, undefined);
        const { message } = failureOf(error);
        this.host.notify('tap', {
          side: 'workbench',
          message: `${path.join(this.folder, name)} cannot be taken in. ${message}`,
          hint: 'It is left as it is.',
        });
      });
    }
  }

  private async read(name: string): Promise<void> {
    const file = path.join(this.folder, name);
    const { offsets } = this.state;
    if (!this.intakes.has(name))
      this.intakes.set(
        name,
        new (await import('./intake.ts')).Intake(file, this.sink, (_, header) => this.serverOf(header), offsets[name]),
      );
    const intake = this.intakes.get(name);
    const isFinished = !isAlive(Number(/-(\d+)\./.exec(name)?.[1]));
    if (!intake || (!isFinished && fs.statSync(file).size === offsets[name])) return;
    await intake.read(isFinished);
    // Until its lines are safely in the store, the file is where they last.
    if (!(await this.store.isLasting())) return;
    offsets[name] = intake.offset;
    await this.save();
    if (!isFinished) return;
    if (intake.damaged > 0)
      this.host.notify('tap', {
        side: 'workbench',
        message: `${plural(intake.damaged, 'line')} that tap recorded could not be read. The rest is shown.`,
      });
    fs.rmSync(file);
    delete offsets[name];
    this.intakes.delete(name);
  }

  /** A server that no file here defines joins the tree, so that its calls can be run again. */
  private serverOf({ servers, tap }: RecordingHeader): string {
    const [[id = '', name = ''] = []] = Object.entries(servers);
    if (tap?.definition && !this.state.servers[id]) {
      this.state.servers[id] = { name, definition: tap.definition, label: tap.label };
      this.host.offerServer(tappedEntry(id, this.state.servers[id]));
    }
    return id;
  }

  private save(): Promise<void> {
    return this.store.putValue(STATE_KEY, JSON.stringify(this.state));
  }
}
