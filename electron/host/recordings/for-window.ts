import { MASK, mapSecrets } from '#shared/config/secrets.ts';
import type { Run } from '#shared/run.ts';
import type { TrafficEntry } from '#shared/traffic.ts';
import type { Configuration } from '../config/configuration.ts';
import type { ServerRegistry } from '../servers/registry.ts';
import type { Server } from '../servers/server.ts';
import type { HostServices, RunStore, TrafficSink } from '../services.ts';
import { RecordingFile, recordingHeader } from '../tap/recording.ts';

interface Parts {
  services: Pick<HostServices, 'dataFolder'>;
  configuration: Configuration;
  servers: ServerRegistry;
}

/** A typed target is described in it, without its secrets, so that the window can offer that server. */
export function openRecording(
  { services, configuration }: Parts,
  { entry, secrets }: Server,
  warn: (reason: string) => void,
  label?: string,
): RecordingFile {
  const { id, name, source, definition: typed } = entry;
  const definition = source.kind === 'target' ? secrets.hide(mapSecrets(typed, () => MASK)) : undefined;
  const header = recordingHeader({ [id]: name }, { pid: process.pid, definition, label });
  return new RecordingFile(services.dataFolder, header, configuration.settings.trafficLimitMiB * 2 ** 20, warn);
}

/** Writes a command's runs and traffic where the window takes them in, as `tap` does. */
export class ForWindow implements TrafficSink, RunStore {
  /** Given each line, with its secrets hidden. */
  readonly listeners = new Set<(entry: TrafficEntry) => void>();
  private readonly files = new Map<string, RecordingFile>();
  private lastId = 0;

  constructor(
    private readonly parts: () => Parts,
    private readonly warn: (reason: string) => void,
  ) {}

  readonly nextId = () => ++this.lastId;
  readonly nextRunId = this.nextId;
  readonly backlog = () => undefined;
  readonly run = async () => undefined;
  readonly runResponse = this.run;

  write(traffic: TrafficEntry): void {
    this.fileOf(traffic.serverId)?.write({ traffic });
    for (const listener of this.listeners) listener(traffic);
  }

  saveRun(run: Run, response?: string): void {
    if (run.status !== 'running') this.fileOf(run.serverId)?.write({ run, response });
  }

  async close(): Promise<void> {
    await Promise.all([...this.files.values()].map((file) => file.close()));
  }

  private fileOf(id: string): RecordingFile | undefined {
    const parts = this.parts();
    const server = this.files.has(id) ? undefined : parts.servers.find(id);
    if (server) this.files.set(id, openRecording(parts, server, this.warn, server.entry.source.label));
    return this.files.get(id);
  }
}
