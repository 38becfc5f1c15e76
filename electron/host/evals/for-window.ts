import type { Input } from '#shared/contract.ts';
import { type EvalCase, type EvalSuite, TRIALS } from '#shared/evals/format.ts';
import type { EvalTable, RunDetail, TurnCase } from '#shared/evals/window.ts';
import { Fault } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import { parseJson, stringifyJson } from '#shared/json.ts';
import { type Choices, isTicked } from '../chat/toolset.ts';
import { ProjectFiles } from '../saved/project-files.ts';
import type { ProjectParts } from '../saved/projects.ts';
import type { EvalFile } from './bench.ts';
import type { EvalParts } from './evals.ts';
import { type CasePlace, caseAt, caseKey, createEval, EVALS, putCase, removeCase } from './files.ts';
import { type Basis, Staleness } from './staleness.ts';
import { columnOf, detailOf, latestRuns } from './tables.ts';
import { caseOfTurn, turnAt } from './turn-case.ts';
import { type SaveTrial, WindowRuns } from './window-runs.ts';

const PAUSE_MS = 200;
const PROMPT_LENGTH = 300;

/** The evals of the open folders, with their runs. */
export class WindowEvals extends ProjectFiles<EvalSuite, EvalParts & ProjectParts> {
  readonly runs: WindowRuns;
  private readonly staleness: Staleness;
  private revision = 0;
  private timer?: NodeJS.Timeout;

  constructor(parts: EvalParts & ProjectParts, saveTrial: SaveTrial) {
    super(parts, EVALS, 'invalid-eval');
    const changed = () => {
      if (this.revision > 0) this.timer ??= setTimeout(() => this.publish(), PAUSE_MS);
    };
    this.runs = new WindowRuns(parts, saveTrial, changed);
    this.staleness = new Staleness(parts, changed);
  }

  override search(): Promise<void> {
    this.runs.readAgain();
    return super.search();
  }

  async table(file: string): Promise<EvalTable> {
    const listed = this.usable(file);
    const [suite, server, { hide }] = [listed.value, this.serverOf(listed), this.secretsOf(listed)];
    const siblings = this.all.filter((other) => this.serverOf(other) === server);
    const runs = this.runs.of(...siblings.map((other) => other.file));
    const columns = latestRuns(this.runs.of(file)).map(async (run) => ({
      ...columnOf(run),
      staleBy: await this.staleness.of(run, { suite, server, runs }),
    }));
    return {
      cases: suite.cases.map((each) => ({ key: caseKey(each), prompt: truncate(hide(each.prompt), PROMPT_LENGTH) })),
      columns: await Promise.all(columns),
    };
  }

  detail(file: string, runId: string, key: string | undefined): RunDetail | undefined {
    const secrets = this.secretsOf(this.usable(file));
    const run = this.runs.of(file).find(({ id }) => id === runId);
    return run && detailOf(run, key, secrets);
  }

  caseText(file: string, place: CasePlace): string {
    const listed = this.usable(file);
    return stringifyJson(this.secretsOf(listed).hide(caseAt(listed.value, place)));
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
    const server = this.parts.servers.get(serverId);
    const folder = this.projectOf(server, 'A case');
    const file = EVALS.fileNamed(folder, name);
    createEval(file, server.entry.name, parseJson(text) as EvalCase, server.secrets);
    this.grant(server, folder);
    this.scan();
    return file;
  }

  put(file: string, text: string, place?: CasePlace): void {
    putCase(file, parseJson(text) as EvalCase, this.secretsOf(this.usable(file)), place);
    this.scan();
  }

  remove(file: string, place: CasePlace): void {
    removeCase(this.usable(file).file, place);
    this.scan();
  }

  async prepare({ files, modelIds, ...wanted }: Input<'evals.prepare'>): Promise<void> {
    this.scan();
    const chosen = files.map((file) => this.usable(file));
    const models = this.parts.models.choices.filter(({ id }) => modelIds.includes(id));
    if (models.length === 0) throw new Fault('configuration', 'Choose a model.');
    if (wanted.trials < 1 || wanted.trials > TRIALS.most)
      throw new Fault('configuration', `A case has from 1 to ${TRIALS.most} trials.`);
    const [toRun, bases] = [[] as EvalFile[], new Map<string, Basis>()];
    for (const listed of chosen) {
      const serving = this.serverToRun(listed);
      // Among several, a file whose server cannot be had fails by itself, as on the command line.
      const server = await (chosen.length > 1 ? serving.catch(() => undefined) : serving);
      if (server) bases.set(listed.file, await this.staleness.follow(server));
      toRun.push({ file: listed.file, suite: listed.value, server: () => serving });
    }
    await this.parts.models.learnKeys();
    this.runs.prepare({
      ...wanted,
      files: toRun,
      models,
      onProgress: ({ id, file }) => this.staleness.bases.set(id, bases.get(file)),
    });
    this.publish();
  }

  stop(): Promise<void> {
    return this.runs.stop();
  }

  protected publish(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { work } = this.runs;
    // A run whose file is gone would have no page with its Cancel.
    if (work && !this.has(work.file)) void this.stop();
    const files = this.all.map((listed) => ({ ...this.shown(listed), cases: listed.value?.cases.length ?? 0 }));
    this.parts.services.publish({ evals: { files, revision: ++this.revision, work } });
  }
}
