// Finds a project's files of one format, and reads them with the place of their first flaw.

import fs from 'node:fs';
import path from 'node:path';
import { findNodeAtLocation } from 'jsonc-parser';
import type { ZodMiniType } from 'zod/mini';
import { JsoncError, parseJsoncTree, parseLosslessJsonc, positionsIn } from '#shared/config/jsonc.ts';
import { messageOf } from '#shared/failure.ts';
import { asObject, type JsonPath, valueAt } from '#shared/json.ts';
import type { SavedFile } from '#shared/saved/outcome.ts';
import { readTextFile } from '../storage/text-file.ts';

export interface Flaw {
  path: JsonPath;
  message: string;
}
type FlawFinder = (value: unknown) => Flaw | undefined;

export type Read<Value> =
  { value: Value; problem?: undefined } | { value?: undefined; problem: NonNullable<SavedFile['problem']> };

/** What marks a folder of packages or of build output, whatever its name. */
const HEAVY_MARK = /^(pyvenv\.cfg|CACHEDIR\.TAG|conda-meta|maven-status)$/;

/** The files of one kind in a folder, and then those of each folder below it. */
export function* filesBelow(folder: string, suffix: string): Generator<string[]> {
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
      else if (entry.name.toLowerCase().endsWith(suffix)) files.push(path.join(parent, entry.name));
    }
    yield files;
  }
}

export function formatFlaw(format: ZodMiniType, version: number, value: unknown): Flaw | undefined {
  if (Number(asObject(value).version) > version)
    return { path: ['version'], message: 'is that of a newer MCP Workbench' };
  const { error } = format.safeParse(value);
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
  return undefined;
}

export function parseChecked<Value>(text: string, firstFlaw: FlawFinder): Read<Value> {
  try {
    const value = parseLosslessJsonc(text) ?? {};
    const flaw = firstFlaw(value);
    if (!flaw) return { value: value as Value };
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

export function readChecked<Value>(file: string, firstFlaw: FlawFinder): Read<Value> {
  try {
    return parseChecked(readTextFile(file) ?? '', firstFlaw);
  } catch (error) {
    return { problem: { message: messageOf(error), line: 1, column: 1 } };
  }
}
