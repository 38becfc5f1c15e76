import fs from 'node:fs';
import path from 'node:path';
import { findNodeAtLocation } from 'jsonc-parser';
import { JsoncError, parseJsoncTree, parseLosslessJsonc, positionsIn } from '#shared/config/jsonc.ts';
import { messageOf } from '#shared/failure.ts';
import { asObject, type JsonPath, valueAt } from '#shared/json.ts';
import type { ListKind } from '#shared/mcp.ts';
import { appFieldsOf, flawOfAction } from '#shared/saved/app-actions.ts';
import { SAVED_SUFFIX, SAVED_VERSION, type SavedCall, type SavedStep, savedCall } from '#shared/saved/format.ts';
import { allSteps, type SavedFile } from '#shared/saved/outcome.ts';
import { readTextFile } from '../storage/text-file.ts';

const KINDS = { tool: 'tools', read: 'resources', prompt: 'prompts', subscribe: 'resources' } as const;

export type ReadCall =
  { call: SavedCall; problem?: undefined } | { call?: undefined; problem: NonNullable<SavedFile['problem']> };

export const nameOfFile = (file: string) =>
  path.basename(file).slice(0, file.toLowerCase().endsWith(SAVED_SUFFIX) ? -SAVED_SUFFIX.length : undefined);

export const targetsOf = (step: SavedStep): { kind: ListKind; key: string }[] =>
  Object.entries(KINDS).flatMap(([field, kind]) => {
    const key = step[field as keyof typeof KINDS];
    return key === undefined ? [] : { kind, key };
  });

export const targetOf = (step: SavedStep) => targetsOf(step)[0] as { kind: ListKind; key: string };

/** What marks a folder of packages or of build output, whatever its name. */
const HEAVY_MARK = /^(pyvenv\.cfg|CACHEDIR\.TAG|conda-meta|maven-status)$/;

/** The saved calls in a folder, and then those of each folder below it. */
export function* savedCallsBelow(folder: string): Generator<string[]> {
  const folders = [folder];
  for (const parent of folders) {
    let entries: fs.Dirent[] = [];
    try {
      entries = fs.readdirSync(parent, { withFileTypes: true });
    } catch (error) {
      // Such as a database's volume, which belongs to a container.
      if (!/ENOENT|ENOTDIR|EACCES|EPERM/.test(String((error as NodeJS.ErrnoException).code))) throw error;
    }
    if (parent !== folder && entries.some(({ name }) => HEAVY_MARK.test(name))) continue;
    const files: string[] = [];
    for (const entry of entries) {
      if (entry.isDirectory() && !/^(\.|node_modules$|__pycache__$)/.test(entry.name))
        folders.push(path.join(parent, entry.name));
      else if (entry.name.toLowerCase().endsWith(SAVED_SUFFIX)) files.push(path.join(parent, entry.name));
    }
    yield files;
  }
}

export const findSavedCalls = (folder: string) => [...savedCallsBelow(folder)].flat().sort();

function firstFlaw(value: unknown): { path: JsonPath; message: string } | undefined {
  if (Number(asObject(value).version) > SAVED_VERSION)
    return { path: ['version'], message: 'is that of a newer MCP Workbench' };
  const { data, error } = savedCall.safeParse(value);
  const [issue] = error?.issues ?? [];
  if (issue?.code === 'unrecognized_keys')
    return { path: [...(issue.path as JsonPath), issue.keys[0] ?? ''], message: 'is not a known field' };
  if (issue) {
    const at = issue.path as JsonPath;
    const wanted =
      issue.code === 'invalid_type'
        ? `must be of type ${issue.expected.replace('record', 'object')}`
        : issue.message.replace('Invalid input', 'is not valid');
    return { path: at, message: valueAt(asObject(value), at) === undefined ? 'is missing' : wanted };
  }
  const misnamed = Object.keys(data?.env ?? {}).find((name) => !/^[^=\0]+$/.test(name));
  if (misnamed !== undefined) return { path: ['env', misnamed], message: 'is not a name for a variable' };
  const ids = new Set<string>();
  for (const { section, index, step } of allSteps<SavedStep>(data ?? {})) {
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

export function parseSavedCall(text: string): ReadCall {
  try {
    const value = parseLosslessJsonc(text) ?? {};
    const flaw = firstFlaw(value);
    if (!flaw) return { call: value as SavedCall };
    const tree = parseJsoncTree(text);
    const nodes = flaw.path.map((_, index) => tree && findNodeAtLocation(tree, flaw.path.slice(0, index + 1)));
    return {
      problem: {
        message: `${flaw.path.join('/') || 'The file'} ${flaw.message}.`,
        ...positionsIn(text)(nodes.findLast(Boolean)?.offset ?? 0),
      },
    };
  } catch (error) {
    return {
      problem: { message: messageOf(error), line: 1, column: 1, ...(error instanceof JsoncError && error.position) },
    };
  }
}

export function readSavedCall(file: string): ReadCall {
  try {
    return parseSavedCall(readTextFile(file) ?? '');
  } catch (error) {
    return { problem: { message: messageOf(error), line: 1, column: 1 } };
  }
}
