import fs from 'node:fs';
import path from 'node:path';
import type { ConfigProblem } from '#shared/config/definition.ts';
import { MASK } from '#shared/config/secrets.ts';
import { Cancelled, Fault, failureOf } from '#shared/failure.ts';
import { expandTemplate } from '#shared/items.ts';
import { asObject, parseJson, stringifyJson } from '#shared/json.ts';
import { SAVED_FOLDER, type SavedCall, type SavedStep } from '#shared/saved/format.ts';
import type { SavedFile, SavedOutcome, StepSummary } from '#shared/saved/outcome.ts';
import { leavesOf } from '#shared/saved/snapshot.ts';
import type { Approvals } from '../approvals/approvals.ts';
import type { Configuration } from '../config/configuration.ts';
import type { ServerEntry } from '../config/entry.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { ServerRegistry } from '../servers/registry.ts';
import type { HostServices } from '../services.ts';
import { FileWatcher } from '../storage/watching.ts';
import { describeAssertion } from './expectations.ts';
import { findSavedCalls, nameOfFile, parseSavedCall, readSavedCall, targetOf } from './files.ts';
import { confirmProject, isOfProject } from './projects.ts';
import { snapshotOf, subjectOf } from './results.ts';
import { SavedCallRunner } from './runner.ts';
import type { RunnerParts } from './test-server.ts';
import { appendStep, createSavedCall, setIgnored, setServer, stepOf, writeSnapshots } from './writing.ts';

const FIELDS_SHOWN = 200;

function summarize(step: SavedStep): StepSummary {
  const { error, withinMs, assert = [], ignore = [], snapshot } = step.expect ?? {};
  const expects = [
    error ? `it fails${error === true ? '' : ` with ${stringifyJson(error)}`}` : 'it succeeds',
    ...(withinMs ? [`it takes at most ${withinMs} ms`] : []),
    ...assert.map(describeAssertion),
  ];
  const fields = snapshot === undefined ? undefined : [...leavesOf(snapshot)].slice(0, FIELDS_SHOWN);
  return {
    ...targetOf(step),
    id: step.id,
    arguments: stringifyJson(step.arguments ?? {}),
    expects,
    ignored: ignore,
    fields,
  };
}

interface Parts extends RunnerParts {
  servers: ServerRegistry;
  configuration: Configuration;
  approvals: Approvals;
  secrets: Secrets;
  services: HostServices;
}

/** The saved calls of the open folders, for the window. Reading them runs nothing. */
export class SavedCalls {
  private readonly known = new Map<string, SavedFile & { folder: string }>();
  private readonly watcher = new FileWatcher(() => this.scan());
  private running?: AbortController;

  constructor(private readonly parts: Parts) {}

  has(file: string): boolean {
    return this.known.has(file);
  }

  problemsIn(text: string): ConfigProblem[] {
    const { problem } = parseSavedCall(text);
    return problem ? [{ ...problem, code: 'invalid-saved-call', level: 'error', server: null, path: [] }] : [];
  }

  scan(): void {
    const before = new Map(this.known);
    const watched: string[] = [];
    this.known.clear();
    for (const { path: folder } of this.parts.configuration.workspace?.folders ?? []) {
      const { files, folders } = findSavedCalls(path.join(folder, SAVED_FOLDER));
      watched.push(...files, ...folders);
      for (const file of files) {
        const { call, problem } = readSavedCall(file);
        this.known.set(file, {
          file,
          folder,
          name: nameOfFile(file),
          server: call?.server,
          problem,
          outcome: before.get(file)?.outcome,
        });
      }
    }
    this.watcher.watch(watched);
    if (before.size + this.known.size > 0) this.publish();
  }

  steps(file: string): StepSummary[] {
    return this.parts.secrets.hide(this.read(file).steps).map(summarize);
  }

  /** As a new file, or as the next step of one. Returns the file. */
  async save(runId: number, into?: string): Promise<string> {
    const { servers, configuration, runs, approvals } = this.parts;
    const { run, response } = await runs.history.answered(runId);
    const { entry, catalog, secrets } = servers.get(run.serverId);
    const folder = into ? this.get(into).folder : configuration.projectOf(entry);
    if (!folder)
      throw new Fault('configuration', 'A call is saved in a project, and no folder is open.', {
        hint: 'Open one, and save again.',
      });
    const template =
      run.kind === 'templates' ? { uriTemplate: run.key, ...(await catalog.templates.find(run.key)) } : undefined;
    const key = secrets.hide(
      template
        ? expandTemplate(template, asObject(parseJson(secrets.hide(run.arguments)))).replaceAll(
            encodeURIComponent(MASK),
            MASK,
          )
        : run.key,
    );
    const step = stepOf(run, key, response, folder, secrets);
    if (into) appendStep(into, step);
    const file = into ?? createSavedCall(folder, entry.name, key, step);
    if (!isOfProject(entry)) approvals.grantProject(entry, folder);
    this.scan();
    return file;
  }

  /** Without files, all of them, one after another. */
  async run(files = [...this.known.keys()]): Promise<void> {
    if (this.running) throw new Fault('workbench', 'Saved calls are running already.');
    this.running = new AbortController();
    const { signal } = this.running;
    const runner = new SavedCallRunner(this.parts, { by: 'saved call', signal });
    for (const file of files) this.setOutcome(file, undefined);
    for (const file of files) {
      if (signal.aborted) break;
      this.setOutcome(file, { status: 'running', steps: [] });
      const outcome = await this.runOne(runner, file, signal).catch(
        (error): SavedOutcome =>
          error instanceof Cancelled
            ? { status: 'cancelled', steps: [] }
            : { status: 'failed', steps: [], failure: failureOf(error) },
      );
      this.setOutcome(file, outcome);
    }
    await runner.close();
    this.running = undefined;
  }

  cancel(): void {
    this.running?.abort(new Cancelled());
  }

  /** Takes the result that the user has just seen, and does not call the tool again. */
  async accept(file: string, step: number): Promise<void> {
    const { folder, outcome } = this.get(file);
    const { runs, servers, secrets } = this.parts;
    const { run, response } = await runs.history.answered(outcome?.steps[step]?.runId ?? 0);
    const result = snapshotOf(
      subjectOf(asObject(parseJson(response))),
      folder,
      this.read(file).steps[step]?.expect?.ignore,
      outcome?.tempFolder,
    );
    writeSnapshots(file, new Map([[step, result]]), servers.find(run.serverId)?.secrets ?? secrets, run.isMasked);
    this.dropMismatches(file, step, () => true);
  }

  ignore(file: string, step: number, pointer: string, isIgnored: boolean): void {
    setIgnored(this.get(file).file, step, pointer, isIgnored);
    this.dropMismatches(file, step, (other) => isIgnored && `${other}/`.startsWith(`${pointer}/`));
  }

  renameServer({ name: before, owner }: ServerEntry, name: string): void {
    for (const { file, folder, server } of this.known.values())
      if (server === before && folder === (owner?.path ?? folder)) setServer(file, name);
    this.scan();
  }

  delete(file: string): void {
    fs.rmSync(this.get(file).file);
    this.scan();
  }

  private async runOne(runner: SavedCallRunner, file: string, signal: AbortSignal): Promise<SavedOutcome> {
    const [call, { folder }] = [this.read(file), this.get(file)];
    const server = this.parts.servers.named(call.server);
    await confirmProject(this.parts, server.entry, folder, signal);
    return runner.run({ file, call, server, folder });
  }

  private dropMismatches(file: string, index: number, isDropped: (pointer: string) => boolean): void {
    const { outcome } = this.get(file);
    const step = outcome?.steps[index];
    if (!outcome || !step || step.mismatches.length + (step.untested?.length ?? 0) === 0) {
      this.publish();
      return;
    }
    const mismatches = step.mismatches.filter(({ pointer }) => !isDropped(pointer));
    const steps = outcome.steps.with(index, {
      ...step,
      untested: step.untested?.filter((pointer) => !isDropped(pointer)),
      mismatches,
      status: mismatches.length + step.failures.length > 0 ? 'failed' : 'updated',
    });
    this.setOutcome(file, {
      ...outcome,
      steps,
      status: steps.some(({ status }) => status === 'failed') ? 'failed' : 'updated',
    });
  }

  private get(file: string) {
    const saved = this.known.get(file);
    if (!saved) throw new Fault('configuration', `${file} is not a saved call of this folder.`);
    return saved;
  }

  private read(file: string): SavedCall {
    const { call, problem } = readSavedCall(this.get(file).file);
    if (!call) throw new Fault('configuration', `${file}:${problem.line}: ${problem.message}`);
    return call;
  }

  private setOutcome(file: string, outcome: SavedOutcome | undefined): void {
    const saved = this.known.get(file);
    if (saved) this.known.set(file, { ...saved, outcome });
    this.publish();
  }

  private publish(): void {
    this.parts.services.publish({ savedCalls: [...this.known.values()] });
  }
}
