import fs from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import type { Input, TrafficFilter } from '#shared/contract.ts';
import { Fault } from '#shared/failure.ts';
import { asObject, type JsonObject, parseJson, stringifyJson } from '#shared/json.ts';
import type { CallSummary, FlowPlan, KeptState, Said, SavedEdit, ShownApp } from '#shared/saved/flow.ts';
import type { SavedCall, SavedStep } from '#shared/saved/format.ts';
import { allSteps, type PictureMismatch, type SavedOutcome, type StepOutcome } from '#shared/saved/outcome.ts';
import type { Page, TrafficRow } from '#shared/traffic.ts';
import type { Server } from '../servers/server.ts';
import { breathing } from '../waiting.ts';
import { applyEdit, applyRename, isConcerned } from './editing.ts';
import { SAVED_CALLS, targetOf } from './files.ts';
import { shortName } from './naming.ts';
import { ProjectFiles } from './project-files.ts';
import type { ProjectParts } from './projects.ts';
import { comparedWith, subjectOf } from './results.ts';
import { type Answered, planSaving, type Saving, saveRuns, withRoundsJoined } from './saving.ts';
import { keepState, keptState, type SavedState, statesOf } from './states.ts';
import { saidDuring, summarize } from './summary.ts';
import { Verdicts } from './verdicts.ts';
import { isRead, setIgnored, unusedFile, writeSnapshots } from './writing.ts';

const TRAFFIC_SEARCHED = 1000;

type Wanted = Input<'saved.create'>;
type TrafficPage = (filter: TrafficFilter, offset: undefined, limit: number) => Promise<Page<TrafficRow>>;

/** It stays the same while a step is moved, or given more to expect. */
const stepKey = (file: string, step: SavedStep) => stringifyJson([file, targetOf(step), step.arguments]);

const picturesIn = (outcome: SavedOutcome) => allSteps(outcome).flatMap(({ step }) => step.pictures ?? []);

/** The saved calls of the open folders, with what the window does to them. */
export class SavedCalls extends ProjectFiles<SavedCall> {
  private readonly verdicts: Verdicts;
  /** The run that each step was made from. */
  private readonly madeFrom = new Map<string, number>();

  constructor(parts: ProjectParts) {
    super(parts, SAVED_CALLS, 'invalid-saved-call');
    this.verdicts = new Verdicts(parts, this, () => this.publish());
  }

  summary(file: string): CallSummary {
    return summarize(this.usable(file).value, this.parts.secrets.hide);
  }

  async plan(wanted: Wanted): Promise<FlowPlan> {
    return planSaving(await this.savingOf(wanted));
  }

  /** As a new file, or as the next steps of one. Returns the file. */
  async save(wanted: Wanted): Promise<string> {
    const saving = await this.savingOf(wanted);
    const { file, folder, server, runs } = saving;
    await saveRuns(saving);
    this.grant(server, folder);
    await setImmediate();
    this.edited(file);
    for (const [index, step] of this.usable(file).value.steps.slice(-runs.length).entries())
      this.madeFrom.set(stepKey(file, step), runs[index]?.run.id ?? 0);
    if (Object.values(wanted.apps ?? {}).some(({ app }) => app?.some(({ picture }) => picture)))
      void this.takePictures(file);
    return file;
  }

  states(server: Server, tool: string): KeptState[] {
    return this.statesOf(server, tool).map((state) => keptState(state, this.get(state.file).folder));
  }

  keepState(server: Server, tool: string, name: string, shown: ShownApp): void {
    this.scan();
    const folder = this.projectOf(server, 'A call');
    const states = this.statesOf(server, tool).filter(({ file }) => this.get(file).folder === folder);
    const file = keepState(name, shown, { server, folder, tool, states });
    this.grant(server, folder);
    this.edited(file);
  }

  /** Only one that the file's outcome names, so that the page can read no other file. */
  async picture(file: string, wanted: string): Promise<string> {
    const named = picturesIn(this.outcomeOf(file)).flatMap(({ file, actual, difference }) => [
      file,
      actual,
      difference,
    ]);
    if (!named.includes(wanted)) throw new Fault('configuration', 'That is no picture of this saved call.');
    return (await import('../player/pictures.ts')).pngIn(wanted).toString('base64');
  }

  async acceptPictures(file: string, isAccepted: (picture: PictureMismatch) => boolean): Promise<void> {
    const { acceptPicture } = await import('../player/pictures.ts');
    const outcome = this.outcomeOf(file);
    for (const picture of picturesIn(outcome).filter(isAccepted)) acceptPicture(picture);
    this.amend(file, outcome, ({ pictures }) =>
      pictures?.some(isAccepted) ? { pictures: pictures.filter((picture) => !isAccepted(picture)) } : undefined,
    );
  }

  /** Without files, all of them. */
  async run(files?: string[]): Promise<void> {
    if (files) this.scan();
    else await this.search();
    await this.verdicts.run(files ?? this.all.map(({ file }) => file));
  }

  cancel(): void {
    this.verdicts.cancel();
  }

  /** What the server said while a step was recorded, or last ran. Steps are counted from the set-up on. */
  async said(file: string, number: number, trafficPage: TrafficPage): Promise<Said[]> {
    const { step } = allSteps(this.usable(file).value)[number] ?? {};
    const ids = [step && this.madeFrom.get(stepKey(file, step)), allSteps(this.outcomeOf(file))[number]?.step.runId];
    const runs = (await Promise.all(ids.map((id) => this.parts.runs.history.exact(id ?? 0)))).flatMap(
      (run) => run ?? [],
    );
    if (!runs[0]) return [];
    return saidDuring(runs, (await trafficPage({ serverId: runs[0].serverId }, undefined, TRAFFIC_SEARCHED)).rows);
  }

  edit(file: string, edit: SavedEdit): void {
    const listed = this.get(file);
    applyEdit(file, edit, { folder: listed.folder, hide: this.secretsOf(listed).hide });
    this.edited(file);
  }

  /** Gives each saved call of the file's server the new names. */
  async rename(file: string): Promise<void> {
    const [listed, breathe] = [this.get(file), breathing()];
    const { renames = [] } = this.verdicts.of(listed);
    // An argument is found by the old name of its tool.
    const ordered = renames.toSorted((a, b) => a.outdated.of.localeCompare(b.outdated.of));
    for (const { file: other, folder, value: call } of this.all) {
      if (!call || call.server !== listed.value?.server || folder !== listed.folder) continue;
      for (const rename of ordered)
        if (allSteps(call).some(({ step }) => isConcerned(step, rename))) applyRename(other, rename);
      await breathe();
    }
    await this.search();
    const server = this.serverOf(listed);
    if (server?.dev.isWatching) void this.verdicts.rerun(server).catch(() => {});
  }

  /** Takes the result that the user has just seen, and does not call the tool again. */
  async accept(file: string, index: number): Promise<void> {
    const [listed, outcome] = [this.usable(file), this.outcomeOf(file)];
    const { value: call, folder } = listed;
    const { run, message } = await this.answered(outcome.steps[index]?.runId ?? 0);
    const steps = new Map<string, JsonObject>();
    for (const { step, section, index: at } of allSteps(call)) {
      const earlier = step.id && (await this.answered(outcome[section]?.[at]?.runId ?? 0).catch(() => undefined));
      if (step.id && earlier) steps.set(step.id, subjectOf(earlier.message));
    }
    const scope = { folder, tempFolder: outcome.tempFolder, steps };
    const result = await comparedWith(call.steps[index]?.expect ?? {}, subjectOf(message), scope);
    await writeSnapshots(file, new Map([[index, result]]), this.secretsOf(listed), run.isMasked);
    await this.dropMismatches(file, outcome, index, () => true);
  }

  async ignore(file: string, step: number, pointer: string, isIgnored: boolean): Promise<void> {
    const outcome = this.outcomeOf(file);
    setIgnored(file, step, pointer, isIgnored);
    if (isIgnored) await this.dropMismatches(file, outcome, step, (other) => `${other}/`.startsWith(`${pointer}/`));
    else this.scan();
  }

  delete(file: string): void {
    fs.rmSync(this.get(file).file);
    this.verdicts.forget(file);
    this.scan();
  }

  /** The player takes them, since it is the player that will compare them. */
  private async takePictures(file: string): Promise<void> {
    await this.verdicts.run([file]);
    if (this.has(file)) await this.acceptPictures(file, ({ difference }) => difference === undefined);
  }

  private statesOf({ entry }: Server, tool: string): SavedState[] {
    const files = this.all.filter(({ value }) => value?.server === entry.name);
    return statesOf(files, tool);
  }

  private edited(file: string): void {
    this.scan();
    this.verdicts.follow(this.get(file));
  }

  private async answered(runId: number): Promise<Answered> {
    const { run, response } = await this.parts.runs.history.answered(runId);
    return { run, message: asObject(parseJson(response)) };
  }

  private async savingOf({ runIds, into, name, declined, apps }: Wanted): Promise<Saving> {
    const { servers } = this.parts;
    const chosen = await Promise.all(runIds.map((id) => this.answered(id)));
    const runs = withRoundsJoined(chosen.sort((a, b) => a.run.startedAt - b.run.startedAt || a.run.id - b.run.id));
    const [first] = runs;
    if (!first) throw new Fault('configuration', 'Choose a run that has its final answer.');
    const names = [...new Set(runs.map(({ run }) => servers.find(run.serverId)?.entry.name ?? run.serverName))];
    if (names.length > 1)
      throw new Fault('configuration', `A saved call is for one server, and these runs are of ${names.join(' and ')}.`);
    const server = servers.find(first.run.serverId) ?? servers.named(first.run.serverName);
    const folder = into ? this.get(into).folder : this.projectOf(server, 'A call');
    const proposed =
      shortName(server.secrets.hide(first.run.key), isRead(first.run)) + (runs.length > 1 ? '-flow' : '');
    const file = into ?? (name === undefined ? unusedFile(folder, proposed) : SAVED_CALLS.fileNamed(folder, name));
    if (!into && fs.existsSync(file))
      throw new Fault('configuration', `There is a saved call named ${name} already. Choose another name.`);
    // A step may use what the last run of the file made.
    const { setup = [], steps = [] } = into ? this.outcomeOf(into) : {};
    const earlier = await Promise.all(
      [...setup, ...steps].map(({ runId = 0 }) => this.answered(runId).catch(() => [])),
    );
    return { file, folder, server, runs, declined, apps, earlier: earlier.flat() };
  }

  private outcomeOf(file: string): SavedOutcome {
    return this.verdicts.of(this.get(file)).outcome ?? { status: 'cancelled', steps: [] };
  }

  private async dropMismatches(file: string, outcome: SavedOutcome, index: number, isDropped: (at: string) => boolean) {
    const step = outcome.steps[index];
    // Writing a large file and reading it again are each a long task.
    await setImmediate();
    if (!step || step.mismatches.length + (step.untested?.length ?? 0) === 0) return this.scan();
    const mismatches = step.mismatches.filter(({ pointer }) => !isDropped(pointer));
    const untested = step.untested?.filter((pointer) => !isDropped(pointer));
    this.amend(file, outcome, (other) => (other === step ? { mismatches, untested } : undefined));
  }

  /** Judges again the steps for which `change` returns anything. */
  private amend(file: string, before: SavedOutcome, change: (step: StepOutcome) => Partial<StepOutcome> | undefined) {
    const outcome = { ...before };
    for (const { section, index, step } of allSteps(before)) {
      const changes = change(step);
      if (!changes) continue;
      const { failures, mismatches, pictures = [] } = { ...step, ...changes };
      const status = failures.length + mismatches.length + pictures.length > 0 ? 'failed' : 'updated';
      outcome[section] = outcome[section]?.with(index, { ...step, ...changes, status }) ?? [];
      outcome.status = allSteps(outcome).some((other) => other.step.status === 'failed') ? 'failed' : 'updated';
      this.verdicts.amend(this.get(file), { ...outcome });
    }
  }

  protected publish(): void {
    const savedCalls = this.all.map((listed) => ({ ...this.shown(listed), ...this.verdicts.of(listed) }));
    this.parts.services.publish({ savedCalls });
  }
}
