import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Fault, failureOf } from '#shared/failure.ts';
import { asString, stringifyJson } from '#shared/json.ts';
import { unlessAborted } from '../waiting.ts';
import { TEMP_VARIABLE } from './folder-variable.ts';
import { remembering } from './remembering.ts';
import { type FileToRun, type RunnerParts, TestServer } from './test-server.ts';
import { expand } from './variables.ts';

interface InUse {
  /** The file that it was started for. */
  first: FileToRun;
  tempFolder?: string;
  server?: TestServer;
}

const needsTempFolder = remembering(({ call }: FileToRun) => stringifyJson(call).includes(TEMP_VARIABLE));

const hostOf = ({ givenHost, server }: FileToRun) => (givenHost ?? server.client).as;

function mayGoOn({ first, tempFolder, server }: InUse, next: FileToRun): boolean {
  const { env, shareServer } = next.call;
  if (!server?.isUp || server.givenHost !== hostOf(next)) return false;
  const hasSameEnv = isDeepStrictEqual(first.call.env, env) && (!env || first.folder === next.folder);
  return shareServer
    ? (!env || hasSameEnv) && (tempFolder !== undefined || !needsTempFolder(next))
    : hasSameEnv && !server.mayHaveState && !tempFolder && !needsTempFolder(next);
}

/** The processes of saved calls, with their temporary folders: one at a time for each server, and as few as will do. */
export class TestProcesses {
  private readonly inUse = new Map<string, InUse>();
  /** A server that did not start is not waited for again. */
  private readonly failedStarts = new Map<string, unknown>();
  private readonly lateFaults = new Set<string>();

  constructor(
    private readonly parts: RunnerParts,
    private readonly signal: AbortSignal | undefined,
  ) {}

  async for(toRun: FileToRun): Promise<TestServer> {
    const { call, server: listed, folder } = toRun;
    const { id, name, runOn } = listed.entry;
    const last = this.inUse.get(id);
    if (last?.server && mayGoOn(last, toRun)) return last.server;
    const key = stringifyJson([id, hostOf(toRun), call.env]);
    if (this.failedStarts.has(key)) throw this.failedStarts.get(key);
    if (needsTempFolder(toRun) && runOn.kind !== 'local')
      throw new Fault('configuration', `${TEMP_VARIABLE} is on this machine, and ${name} runs elsewhere.`);

    // The last process must be gone first: it may hold a lock or a port.
    await this.retire(id);
    const tempFolder = needsTempFolder(toRun)
      ? fs.realpathSync.native(fs.mkdtempSync(path.join(tmpdir(), 'mcp-call-')))
      : undefined;
    const next: InUse = { first: toRun, tempFolder };
    this.inUse.set(id, next);
    const scope = { ...this.parts, server: listed, folder, tempFolder, steps: new Map(), signal: this.signal };
    const env = await expand(call.env ?? {}, scope);
    listed.secrets.addEnvironment(
      Object.fromEntries(Object.keys(env).map((name) => [name, asString(env[name]) ?? ''])),
    );
    next.server = new TestServer(listed, this.parts, { env, tempFolder }, toRun.givenHost);
    await this.start(next.server, toRun.isKept || listed.running !== undefined).catch((error) => {
      this.failedStarts.set(key, error);
      throw error;
    });
    return next.server;
  }

  /** Ends them. Returns what they did wrong after their last file, such as on the way out. */
  async close(): Promise<string[]> {
    await Promise.all([...this.inUse.keys()].map((id) => this.retire(id)));
    return [...this.lateFaults];
  }

  private async start(server: TestServer, isSecond: boolean): Promise<void> {
    const { original, entry, faults } = server;
    if (original.isUp) original.recorder.event('Tests run apart from the running server, which keeps its state.');
    try {
      const { rpc } = await unlessAborted(server.start(), this.signal);
      void rpc.ended.then((fault) => fault && faults.add(fault.message));
    } catch (error) {
      const failure = failureOf(error);
      faults.clear();
      // What was on stdout came from the build tool.
      if (failure.buildErrors) original.log.clear('junk-output');
      if (!isSecond || failure.side !== 'process' || failure.buildErrors) throw error;
      const hint = `Tests start a process of their own. If the running ${entry.name} holds a port or a lock, stop it, or give a saved call an "env" with another.`;
      throw Fault.from({ hint, ...failure });
    }
  }

  private async retire(id: string): Promise<void> {
    const { server, tempFolder } = this.inUse.get(id) ?? {};
    this.inUse.delete(id);
    await server?.retire();
    for (const fault of server?.faults ?? []) this.lateFaults.add(fault);
    if (!tempFolder) return;
    await fs.promises.rm(tempFolder, { recursive: true, force: true, maxRetries: 3 }).catch((error) => {
      const message = `${tempFolder} could not be removed: ${failureOf(error).message}`;
      server?.original.log.report({ code: 'temp-folder', level: 'warning', message });
    });
  }
}
