// What saved calls and evals have in common as files: how they are found, read with their first flaw, and changed.

import fs from 'node:fs';
import path from 'node:path';
import { findNodeAtLocation } from 'jsonc-parser';
import type { ZodMiniType } from 'zod/mini';
import { JsoncError, parseJsoncTree, parseLosslessJsonc, positionsIn } from '#shared/config/jsonc.ts';
import { Fault, messageOf } from '#shared/failure.ts';
import { formatMebibytes, truncate } from '#shared/format.ts';
import { asObject, type JsonPath, stringifyJson, tryParseJson, valueAt } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import { SAVED_FOLDER } from '#shared/saved/format.ts';
import type { FileProblem } from '#shared/saved/outcome.ts';
import { createTextFile, editJsoncFile, readTextFile } from '../storage/text-file.ts';
import { withoutComments } from './long-texts.ts';
import { isFileName } from './naming.ts';

export interface Flaw {
  path: JsonPath;
  message: string;
}

export type Read<Value> = { value: Value; problem?: undefined } | { value?: undefined; problem: FileProblem };

interface Facts<Value> {
  /** As in "a saved call". */
  noun: string;
  suffix: string;
  version: number;
  shape: ZodMiniType;
  /** What is wrong with a value that has the shape. */
  flawIn(value: Value): Flaw | undefined;
  /** The JSON Schema for editors, and the name that it is written under, beside a new file. */
  schema(): string;
  schemaFile: string;
}

/** What marks a folder of packages or of build output, whatever its name. */
const HEAVY_MARK = /^(pyvenv\.cfg|CACHEDIR\.TAG|conda-meta|maven-status)$/;

function problemAt(text: string, flaw: Flaw): FileProblem {
  const tree = parseJsoncTree(text);
  const nodes = flaw.path.map((_, index) => tree && findNodeAtLocation(tree, flaw.path.slice(0, index + 1)));
  return {
    message: `${flaw.path.join('/') || 'The file'} ${flaw.message}.`,
    ...positionsIn(text)(nodes.findLast(Boolean)?.offset ?? 0),
  };
}

const unreadable = (error: unknown): Read<never> => ({
  problem: { message: messageOf(error), line: 1, column: 1, ...(error instanceof JsoncError && error.position) },
});

export class FileFormat<Value> {
  constructor(readonly facts: Facts<Value>) {}

  /** The files in a folder, and then those of each folder below it. */
  *byFolder(folder: string): Generator<string[]> {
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
        else if (entry.name.toLowerCase().endsWith(this.facts.suffix)) files.push(path.join(parent, entry.name));
      }
      yield files;
    }
  }

  find(folder: string): string[] {
    return [...this.byFolder(folder)].flat().sort();
  }

  nameOf(file: string): string {
    const { suffix } = this.facts;
    return path.basename(file).slice(0, file.toLowerCase().endsWith(suffix) ? -suffix.length : undefined);
  }

  fileNamed(folder: string, given: string): string {
    const { suffix, noun } = this.facts;
    const name = given.endsWith(suffix) ? given.slice(0, -suffix.length) : given;
    if (isFileName(name)) return path.join(folder, SAVED_FOLDER, name + suffix);
    throw new Fault('configuration', `"${truncate(given, 100)}" cannot be the name of ${noun}.`, {
      hint: 'Use up to 80 letters, digits, spaces, dots, _ and -, and begin with a letter or a digit.',
    });
  }

  parse(text: string): Read<Value> {
    try {
      const value = tryParseJson(withoutComments(text)) ?? parseLosslessJsonc(text) ?? {};
      const flaw = this.flawOfShape(value) ?? this.facts.flawIn(value as Value);
      return flaw ? { problem: problemAt(text, flaw) } : { value: value as Value };
    } catch (error) {
      return unreadable(error);
    }
  }

  read(file: string): Read<Value> {
    try {
      return this.parse(readTextFile(file) ?? '');
    } catch (error) {
      return unreadable(error);
    }
  }

  /** Throws the file's problem, if it has one. */
  valueIn(file: string, { value, problem } = this.read(file)): Value {
    if (problem) throw new Fault('configuration', `${file}:${problem.line}: ${problem.message}`);
    return value;
  }

  /** Says whether it was made, which it is not if the file is there. */
  create(file: string, fields: Omit<Value, 'version'>): boolean {
    const { version, schema, schemaFile } = this.facts;
    const text = this.checked(file, `${stringifyJson({ $schema: `./${schemaFile}`, version, ...fields }, 2)}\n`);
    if (!createTextFile(file, text)) return false;
    createTextFile(path.join(path.dirname(file), schemaFile), schema());
    return true;
  }

  /** A file that has an error is left alone, and none is given one. */
  edit(file: string, change: (text: string, value: Value) => string): void {
    editJsoncFile(file, (text) => {
      const { value, problem } = this.parse(text);
      if (!problem) return this.checked(file, change(text, value));
      throw new Fault(
        'configuration',
        `${file}:${problem.line} was not changed, because it has an error: ${problem.message}`,
      );
    });
  }

  private checked(file: string, text: string): string {
    const flaw = this.parse(text).problem?.message;
    if (flaw) throw new Fault('configuration', `${file} was not changed, because afterwards ${flaw}`);
    if (Buffer.byteLength(text) > LIMITS.configBytes)
      throw new Fault('configuration', `${file} was not changed: it may be ${formatMebibytes(LIMITS.configBytes)}.`);
    return text;
  }

  private flawOfShape(value: unknown): Flaw | undefined {
    if (Number(asObject(value).version) > this.facts.version)
      return { path: ['version'], message: 'is that of a newer MCP Workbench' };
    const [issue] = this.facts.shape.safeParse(value).error?.issues ?? [];
    if (!issue) return undefined;
    const at = issue.path as JsonPath;
    if (issue.code === 'unrecognized_keys')
      return { path: [...at, issue.keys[0] ?? ''], message: 'is not a known field' };
    const wanted =
      issue.code === 'invalid_type'
        ? `must be of type ${issue.expected.replace('record', 'object')}`
        : issue.code === 'invalid_value'
          ? `must be ${issue.values.map((each) => JSON.stringify(each)).join(' or ')}`
          : issue.message.replace('Invalid input', 'is not valid');
    return { path: at, message: valueAt(asObject(value), at) === undefined ? 'is missing' : wanted };
  }
}
