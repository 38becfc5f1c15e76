import type { EvalCase } from '#shared/evals/format.ts';
import { stringifyJson, withSortedKeys } from '#shared/json.ts';
import { shortHash } from '../hash.ts';
import type { Server } from '../servers/server.ts';

export const caseKey = (evalCase: EvalCase) => shortHash(stringifyJson(withSortedKeys(evalCase)));

export const toolsHash = async ({ catalog, connection }: Server) =>
  shortHash(stringifyJson([connection?.instructions, ...(await catalog.tools.known()).values()]));
