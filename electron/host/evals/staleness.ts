import { DEFAULT_PASS_RATE, type EvalSuite } from '#shared/evals/format.ts';
import type { EvalRun } from '#shared/evals/run.ts';
import type { StaleBy } from '#shared/evals/window.ts';
import type { ProjectParts } from '../saved/projects.ts';
import { type ServerBasis, ServerChanges } from '../saved/server-changes.ts';
import type { Server } from '../servers/server.ts';
import { caseKey } from './files.ts';
import { toolsHash } from './results.ts';

export interface Basis extends ServerBasis {
  /** It may still run older code than the eval's own process, so its tools count only once it lists them again. */
  toolsRevision?: number;
}

interface Now {
  suite: EvalSuite;
  server?: Server;
  /** All that are known of that server, the newest first. */
  runs: EvalRun[];
}

/** Knows for how long a run says what a model would do now. */
export class Staleness {
  /** By run. */
  readonly bases = new Map<string, Basis | undefined>();
  private readonly changes: ServerChanges;

  constructor(parts: ProjectParts, onChange: () => void) {
    this.changes = new ServerChanges(parts, onChange);
  }

  /** From now on, a change to its source is noticed. */
  async follow(server: Server): Promise<Basis> {
    return { ...(await this.changes.follow(server)), toolsRevision: server.catalog.tools.state?.revision };
  }

  async of(run: EvalRun, { suite, server, runs }: Now): Promise<StaleBy | undefined> {
    const isSameFile =
      String(suite.cases.map(caseKey)) === String(run.cases.map(({ key }) => key)) &&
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
      this.bases.set(run.id, await this.changes.follow(server));
    const basis = this.bases.get(run.id);
    if (!basis) return 'unknown';
    if (state?.revision !== basis.toolsRevision && run.toolsHash !== (await toolsHash(server))) return 'tools';
    return this.changes.since(basis, server);
  }
}
