import type { JsonPath } from '#shared/json.ts';
import type { ListKind } from '#shared/mcp.ts';
import { appFieldsOf, flawOfAction } from '#shared/saved/app-actions.ts';
import {
  SAVED_SUFFIX,
  SAVED_VERSION,
  type SavedCall,
  type SavedStep,
  savedCall,
  savedCallSchema,
} from '#shared/saved/format.ts';
import { allSteps } from '#shared/saved/outcome.ts';
import { FileFormat, type Flaw } from './file-format.ts';

const KINDS = { tool: 'tools', read: 'resources', prompt: 'prompts', subscribe: 'resources' } as const;

const targetsOf = (step: SavedStep): { kind: ListKind; key: string }[] =>
  Object.entries(KINDS).flatMap(([field, kind]) => {
    const key = step[field as keyof typeof KINDS];
    return key === undefined ? [] : { kind, key };
  });

export const targetOf = (step: SavedStep) => targetsOf(step)[0] as { kind: ListKind; key: string };

function flawIn(data: SavedCall): Flaw | undefined {
  const misnamed = Object.keys(data.env ?? {}).find((name) => !/^[^=\0]+$/.test(name));
  if (misnamed !== undefined) return { path: ['env', misnamed], message: 'is not a name for a variable' };
  const ids = new Set<string>();
  for (const { section, index, step } of allSteps<SavedStep>(data)) {
    const flaw = (message: string, ...inside: JsonPath) => ({ path: [section, index, ...inside], message });
    if (targetsOf(step).length !== 1) return flaw('needs exactly one of "tool", "read", "prompt" and "subscribe"');
    if (step.id && ids.has(step.id)) return flaw('is that of an earlier step', 'id');
    if (step.id) ids.add(step.id);
    const { notifications: _, log: __, waitMs: ___, ...ofAnswer } = step.expect ?? {};
    const [unused] = Object.keys(ofAnswer);
    if (step.subscribe !== undefined && unused) return flaw('does not go with "subscribe"', 'expect', unused);
    if (section !== 'steps' && ofAnswer.snapshot !== undefined)
      return flaw('belongs in "steps". Use "assert" here', 'expect', 'snapshot');
    const [ofApp] = appFieldsOf(step);
    if (ofApp && step.tool === undefined) return flaw('goes only with "tool"', ofApp);
    if (step.result && step.streaming) return flaw('does not go with "result"', 'streaming');
    const [unmet] = Object.keys(step.expect ?? {}).filter((key) => key !== 'waitMs');
    if ((step.result || step.streaming) && unmet)
      return flaw('needs a call, and this step makes none', 'expect', unmet);
    for (const [at, action] of (step.app ?? []).entries()) {
      const message = flawOfAction(action);
      if (message) return flaw(message, 'app', at);
    }
    const idle = ofAnswer.assert?.findIndex((assertion) => Object.keys(assertion).length < 2) ?? -1;
    if (idle >= 0) return flaw('asserts nothing', 'expect', 'assert', idle);
  }
  return undefined;
}

export const SAVED_CALLS = new FileFormat<SavedCall>({
  noun: 'a saved call',
  suffix: SAVED_SUFFIX,
  version: SAVED_VERSION,
  shape: savedCall,
  flawIn,
  schema: savedCallSchema,
  schemaFile: 'schema.json',
});
