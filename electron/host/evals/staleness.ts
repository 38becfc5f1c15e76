import { DEFAULT_PASS_RATE, type EvalSuite } from '#shared/evals/format.ts';
import type { EvalRun } from '#shared/evals/run.ts';
import type { StaleBy } from '#shared/evals/window.ts';
import type { Launcher } from '../launch/launcher.ts';
import { SourceChanges } from '../saved/sources.ts';
import { definitionOf } from '../saved/verdicts.ts';
import type { Server } from '../servers/server.ts';
import { toolsHash } from './identity.ts';

/** The listed server, as it stood at some moment. */
interface Basis {
  definition: string;
  source: number;
  /** It may still run older code than the eval's own process, so its tools count only once it lists them again. */
  toolsRevision?: number;
}

interface Now {
  suite: EvalSuite;
  keys: string[];
  server?: Server;
  /** All that are known of that server, the newest first. */
  runs: EvalRun[];
}

/** Knows for how long a run says what a model would do now. */
export class Staleness {
  /** By run. */
  readonly bases = new Map<string, Basis>();
  readonly sources: SourceChanges;

  constructor(
    private readonly launcher: Launcher,
    onChange: () => void,
  ) {
    this.sources = new SourceChanges(onChange);
  }

  /** From now on, a change to its source is noticed. */
  async follow(server: Server): Promise<Basis> {
    await this.sources.watch(server, this.launcher.resolve(server.entry).definition);
    const toolsRevision = server.catalog.tools.state?.revision;
    return { definition: definitionOf(server), source: this.sources.count(server.entry.id), toolsRevision };
  }

  async of(run: EvalRun, { suite, keys, server, runs }: Now): Promise<StaleBy | undefined> {
    const isSameFile =
      String(keys) === String(run.cases.map(({ key }) => key)) &&
      run.passRate === (suite.passRate ?? DEFAULT_PASS_RATE) &&
      run.serverName === suite.server;
    if (!isSameFile) return 'file';
    if (!server) return 'definition';
    // A server may list other tools to another host.
    const newest = runs.find(({ as, toolsHash }) => as === run.as && toolsHash !== undefined);
    if (newest && newest.toolsHash !== run.toolsHash) return 'tools';
    const { state } = server.catalog.tools;
    // Of an earlier launch, or of the command line.
    if (!this.bases.has(run.id) && server.running && state?.cached === false)
      this.bases.set(run.id, { ...(await this.follow(server)), toolsRevision: undefined });
    const basis = this.bases.get(run.id);
    if (!basis) return 'unknown';
    if (state?.revision !== basis.toolsRevision && run.toolsHash !== (await toolsHash(server))) return 'tools';
    if (basis.definition !== definitionOf(server)) return 'definition';
    return basis.source === this.sources.count(server.entry.id) ? undefined : 'source';
  }
}
