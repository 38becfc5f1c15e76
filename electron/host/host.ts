import path from 'node:path';
import { describeProblem } from '#shared/config/definition.ts';
import { type Failure, Fault } from '#shared/failure.ts';
import type { Approval } from '#shared/questions.ts';
import { Approvals } from './approvals/approvals.ts';
import { Configuration } from './config/configuration.ts';
import type { ServerEntry } from './config/entry.ts';
import { readWorkspace } from './config/workspace.ts';
import { Masker } from './secrets/masker.ts';
import { Launcher } from './servers/launcher.ts';
import { ServerRegistry } from './servers/registry.ts';
import { answerServerRequest } from './servers/requests.ts';
import type { Server, ServerContext } from './servers/server.ts';
import type { HostServices } from './services.ts';
import { StateFile } from './storage/state-file.ts';

/** The MCP host that the window and the command line share. It only puts the parts together. */
export class Host {
  readonly masker = new Masker();
  readonly configuration: Configuration;
  readonly launcher: Launcher;
  readonly approvals: Approvals;
  readonly servers: ServerRegistry;
  /** Replaces every other timeout, as `--timeout` does. */
  timeoutMs?: number;
  /** Servers that no file defines: the demo and targets from the command line. */
  private unsaved: ServerEntry[] = [];

  constructor(readonly services: HostServices) {
    const { masker } = this;
    this.configuration = new Configuration(services.dataFolder);
    this.launcher = new Launcher(this.configuration, this.stateFile('trust.json'), masker, services);
    const approvals = this.stateFile<Approval>('approvals.json');
    this.approvals = new Approvals(() => approvals, services);
    this.servers = new ServerRegistry({
      services,
      masker,
      launcher: this.launcher,
      preferences: this.stateFile('servers.json'),
      timeoutMs: (own) => this.timeoutMs ?? own ?? this.configuration.settings.requestTimeoutSeconds * 1000,
      answerRequest: this.answerRequest,
    });
  }

  readonly answerRequest: ServerContext['answerRequest'] = async ({ entry }, method) =>
    answerServerRequest(method, entry, this.configuration.workspace);

  /** Reads the files again. */
  reload(): void {
    this.configuration.load();
    this.updateServers();
    const { workspace, settings, problems } = this.configuration;
    this.services.publish({ workspace, settings, configProblems: problems });
  }

  /** Null closes the folder. */
  openWorkspace(location: string | null): void {
    this.configuration.workspace = location === null ? null : readWorkspace(location);
    this.reload();
    for (const { connection, status } of this.servers.all) {
      if (status.state !== 'running' || connection?.wire.envelope) continue;
      connection?.wire.notify('notifications/roots/list_changed').catch(() => {});
    }
  }

  /** When there is none, the error says why: its entry or its file may be broken. */
  serverNamed(name: string): Server {
    const server = this.servers.all.find(({ entry }) => entry.name === name);
    if (server) return server;
    const { problems, entries } = this.configuration;
    const causes = problems
      .filter(({ level, server }) => level === 'error' && (server ?? name) === name)
      .map(describeProblem);
    const known =
      entries.length > 0 ? `Configured: ${entries.map((entry) => entry.name).join(', ')}.` : 'None is configured.';
    throw new Fault('configuration', `No usable server is named "${name}".`, { hint: [...causes, known].join('\n') });
  }

  addUnsaved(entry: ServerEntry): Server {
    this.unsaved = [...this.unsaved.filter(({ id }) => id !== entry.id), entry];
    this.updateServers();
    return this.servers.get(entry.id);
  }

  removeUnsaved(id: string): void {
    this.unsaved = this.unsaved.filter((entry) => entry.id !== id);
    this.updateServers();
  }

  private updateServers(): void {
    this.servers.update([...this.unsaved, ...this.configuration.entries]);
  }

  private stateFile<Entry>(name: string): StateFile<Entry> {
    const notify = (key: string, failure: Failure) => this.services.publish({ notices: { [key]: failure } });
    return new StateFile(path.join(this.services.dataFolder, name), notify);
  }
}
