import { asObject, type Json, type JsonObject, withSortedKeys } from '#shared/json.ts';
import { shortHash } from '../hash.ts';

/** An App that is opened later, as from History, shows a call that the user no longer has in mind. */
const OPENED_WITHIN_MS = 60_000;
const RUNS_KEPT = 100;

export interface ToolUse {
  fingerprint: string | undefined;
  tool: JsonObject;
  values: Json;
}

const hashesOf = ({ fingerprint, tool, values }: ToolUse) => ({
  tool: shortHash(fingerprint, withSortedKeys(tool)),
  values: shortHash(withSortedKeys(values)),
});

/** The latest calls that were allowed, each of which its own App may make again unasked. */
export class JustAllowed {
  private readonly runs = new Map<number, { tool: string; values: string; at: number }>();

  note(runId: number, use: ToolUse): void {
    this.runs.set(runId, { ...hashesOf(use), at: Date.now() });
    for (const old of [...this.runs.keys()].slice(0, -RUNS_KEPT)) this.runs.delete(old);
  }

  /** A tool that calls itself destructive never is, and one that says that it is not may take other arguments. */
  covers(runId: number | undefined, appOpenedAt: number, use: ToolUse): boolean {
    const allowed = runId === undefined ? undefined : this.runs.get(runId);
    if (!allowed || appOpenedAt - allowed.at > OPENED_WITHIN_MS) return false;
    const { tool, values } = hashesOf(use);
    const { destructiveHint } = asObject(use.tool.annotations);
    return tool === allowed.tool && (destructiveHint === false || (!destructiveHint && values === allowed.values));
  }

  clear(): void {
    this.runs.clear();
  }
}
