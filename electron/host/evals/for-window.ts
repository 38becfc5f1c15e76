import path from 'node:path';
import type { ConfigProblem } from '#shared/config/definition.ts';
import type { Input } from '#shared/contract.ts';
import { EVAL_SUFFIX, type EvalCase, type EvalSuite, evalSchema, TRIALS } from '#shared/evals/format.ts';
import type { EvalTable, ListedEval, RunDetail, TurnCase } from '#shared/evals/window.ts';
import { Fault } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import { parseJson, stringifyJson } from '#shared/json.ts';
import { SAVED_FOLDER } from '#shared/saved/format.ts';
import { type Choices, isTicked } from '../chat/toolset.ts';
import type { ServerEntry } from '../config/entry.ts';
import { Finder } from '../saved/finder.ts';
import { confirmProject, folderOf, isOfProject, refuseInnerProject } from '../saved/projects.ts';
import { fileNamed } from '../saved/writing.ts';
import type { ServerRegistry } from '../servers/registry.ts';
import type { Server } from '../servers/server.ts';
import { type CasePlace, caseAt, createEval, putCase, removeCase, setEvalServer } from './editing.ts';
import type { EvalParts } from './evals.ts';
import { parseEval, readEval } from './files.ts';
import { caseKey } from './identity.ts';
import { Staleness } from './staleness.ts';
import { columnOf, detailOf, latestRuns } from './tables.ts';
import { caseOfTurn, turnAt } from './turn-case.ts';
import { type SaveTrial, WindowRuns } from './window-runs.ts';

const PAUSE_MS = 200;
const PROMPT_LENGTH = 300;

interface Known {
  listed: ListedEval;
  suite?: EvalSuite;
  keys: string[];
  /** Its project, and the open folder that this is or is in. */
  folder: string;
  root: string;
}

/** The evals of the open folders, for the window. Reading them runs nothing. */
export class WindowEvals {
  readonly schema = evalSchema;
  private readonly known = new Map<string, Known>();
  private readonly finder = new Finder(EVAL_SUFFIX, () => this.scan());
  private readonly runs: WindowRuns;
  private readonly staleness: Staleness;
  private revision = 0;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly parts: EvalParts & { servers: ServerRegistry },
    saveTrial: SaveTrial,
  ) {
    const changed = () => {
      if (this.known.size > 0 || this.revision > 0) this.timer ??= setTimeout(() => this.publish(), PAUSE_MS);
    };
    this.runs = new WindowRuns(parts, saveTrial, changed);
    this.staleness = new Staleness(parts.launcher, changed);
    parts.servers.listeners.add(() => {
      this.staleness.sources.keepOnly((id) => parts.servers.find(id) !== undefined);
      changed();
    });
  }

  private get roots(): string[] {
    return (this.parts.configuration.workspace?.folders ?? []).map((folder) => folder.path);
  }

  has(file: string): boolean {
    return this.known.has(file);
  }

  problemsIn(text: string): ConfigProblem[] {
    const { problem } = parseEval(text);
    return problem ? [{ ...problem, code: 'invalid-eval', level: 'error', server: null, path: [] }] : [];
  }

  /** Reads the places that are known to have evals. */
  scan(): void {
    const count = this.known.size;
    this.known.clear();
    for (const [file, root] of this.finder.files(this.roots)) {
      const { value: suite, problem } = readEval(file);
      const steps = path.relative(root, file.slice(0, -EVAL_SUFFIX.length)).split(path.sep);
      const name = steps.slice(steps[0] === SAVED_FOLDER && steps.length > 1 ? 1 : 0).join('/');
      const [keys, folder] = [suite?.cases.map(caseKey) ?? [], folderOf(file, root)];
      const listed = {
        file,
        name,
        server: suite?.server,
        problem: this.parts.secrets.hide(problem),
        cases: keys.length,
      };
      this.known.set(file, { listed, suite, keys, root, folder: folder.startsWith(root) ? folder : root });
    }
    // A run whose file is gone would have no page with its Cancel.
    if (this.runs.work && !this.has(this.runs.work.file)) void this.runs.stop();
    if (count + this.known.size > 0) this.publish();
  }

  /** Looks for more of them, wherever `eval` does. */
  async search(): Promise<void> {
    this.runs.readAgain();
    this.scan();
    await this.finder.searchAll(() => this.roots);
    this.scan();
  }

  async table(file: string): Promise<EvalTable> {
    const { suite, keys } = this.usable(file);
    const [server, { hide }] = [this.serverOf(file), this.secretsOf(file)];
    const siblings = [...this.known.keys()].filter((other) => this.serverOf(other) === server);
    const runs = this.runs.of(...siblings);
    const columns = latestRuns(this.runs.of(file)).map(async (run) => ({
      ...columnOf(run),
      staleBy: await this.staleness.of(run, { suite, keys, server, runs }),
    }));
    return {
      cases: suite.cases.map(({ prompt }, at) => ({
        key: keys[at] ?? '',
        prompt: truncate(hide(prompt), PROMPT_LENGTH),
      })),
      columns: await Promise.all(columns),
    };
  }

  detail(file: string, runId: string, key: string | undefined): RunDetail | undefined {
    const run = this.runs.of(this.usable(file).listed.file).find(({ id }) => id === runId);
    return run && detailOf(run, key, this.secretsOf(file));
  }

  caseText(file: string, place: CasePlace): string {
    return stringifyJson(this.secretsOf(file).hide(caseAt(this.usable(file).suite, place)));
  }

  /** Without a server, for the one that the turn called first, or else the conversation, or else that is ticked. */
  caseOfTurn({ messages, picks }: Choices, messageId: number, serverId?: string): TurnCase {
    const { servers } = this.parts;
    const turn = turnAt(messages, messageId);
    const calls = [...turn.calls, ...messages.flatMap((message) => message.calls ?? [])];
    const [server] = [
      ...[serverId, ...calls.map(({ tool }) => tool?.serverId)].flatMap((id) => servers.find(id ?? '') ?? []),
      ...servers.all.filter((each) => isTicked(each, picks)),
      ...servers.all,
    ];
    if (!server) throw new Fault('configuration', 'A case is for a server, and there is none.', { hint: 'Add one.' });
    return caseOfTurn(turn, server.entry.id, server.secrets);
  }

  create(serverId: string, name: string, text: string): string {
    const { servers, configuration, approvals } = this.parts;
    const { entry, secrets } = servers.get(serverId);
    const folder = configuration.projectOf(entry);
    if (!folder)
      throw new Fault('configuration', 'A case is saved in a project, and no folder is open.', {
        hint: 'Open one, and save again.',
      });
    const file = fileNamed(folder, name, { suffix: EVAL_SUFFIX, noun: 'an eval' });
    createEval(file, entry.name, parseJson(text) as EvalCase, secrets);
    if (!isOfProject(entry)) approvals.grantProject(entry, folder);
    this.scan();
    return file;
  }

  put(file: string, text: string, place?: CasePlace): void {
    putCase(this.usable(file).listed.file, parseJson(text) as EvalCase, this.secretsOf(file), place);
    this.scan();
  }

  remove(file: string, place: CasePlace): void {
    removeCase(this.usable(file).listed.file, place);
    this.scan();
  }

  renameServer({ name: before, owner }: ServerEntry, name: string): void {
    for (const { listed, folder } of this.known.values())
      if (listed.server === before && folder === (owner?.path ?? folder)) setEvalServer(listed.file, name);
    this.scan();
  }

  async prepare({ file, modelIds, ...wanted }: Input<'evals.prepare'>): Promise<void> {
    this.scan();
    const { suite, folder, root } = this.usable(file);
    const models = this.parts.models.choices.filter(({ id }) => modelIds.includes(id));
    if (models.length === 0) throw new Fault('configuration', 'Choose a model.');
    if (wanted.trials < 1 || wanted.trials > TRIALS.most)
      throw new Fault('configuration', `A case has from 1 to ${TRIALS.most} trials.`);
    refuseInnerProject('This eval', folder, root);
    const server = this.parts.servers.named(suite.server);
    await confirmProject(this.parts, server.entry, folder);
    await this.parts.models.learnKeys();
    const basis = await this.staleness.follow(server);
    this.runs.prepare(
      { file, suite, server: async () => server },
      { ...wanted, models, onProgress: ({ id }) => this.staleness.bases.set(id, basis) },
    );
    this.publish();
  }

  start(): void {
    this.runs.start();
  }

  stop(): Promise<void> {
    return this.runs.stop();
  }

  private usable(file: string): Known & { suite: EvalSuite } {
    const known = this.known.get(file);
    if (!known) throw new Fault('configuration', `${file} is not an eval of this folder.`);
    const { suite, listed } = known;
    if (!suite) throw new Fault('configuration', `${file}:${listed.problem?.line}: ${listed.problem?.message}`);
    return { ...known, suite };
  }

  private serverOf(file: string): Server | undefined {
    return this.parts.servers.all.find(({ entry }) => entry.name === this.known.get(file)?.listed.server);
  }

  private secretsOf(file: string) {
    return (this.serverOf(file) ?? this.parts).secrets;
  }

  private publish(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const files = [...this.known.values()].map(({ listed }) => listed);
    this.parts.services.publish({ evals: { files, revision: ++this.revision, work: this.runs.work } });
  }
}
