import fs from 'node:fs';
import { JsoncError, parseJsonc } from '#shared/config/jsonc.ts';
import { codeOf, Fault, messageOf } from '#shared/failure.ts';
import { formatMebibytes } from '#shared/format.ts';
import { asObject, type JsonObject } from '#shared/json.ts';
import { LIMITS } from '#shared/limits.ts';
import { withLock, writeWholeSync } from './writing.ts';

const BYTE_ORDER_MARK = '\uFEFF';

function readWithMark(file: string): string | undefined {
  try {
    const stats = fs.statSync(file, { throwIfNoEntry: false });
    if (!stats) return undefined;
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > LIMITS.configBytes) throw new Error(`it is larger than ${formatMebibytes(LIMITS.configBytes)}`);
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(fs.readFileSync(file));
  } catch (error) {
    const code = codeOf(error);
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    const reason = code === 'ERR_ENCODING_INVALID_ENCODED_DATA' ? 'it is not saved as UTF-8' : messageOf(error);
    throw new Fault('configuration', `${file} cannot be read: ${reason}.`);
  }
}

const withoutMark = (text: string) => (text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text);

/** Undefined when there is no such file. */
export function readTextFile(file: string): string | undefined {
  const text = readWithMark(file);
  return text && withoutMark(text);
}

export const writeTextFile: (file: string, text: string) => void = writeWholeSync;

/** Says whether it was made, which it is not if the name is taken. */
export const createTextFile = (file: string, text: string): boolean =>
  withLock(file, () => {
    const isFree = !fs.existsSync(file);
    if (isFree) writeWholeSync(file, text);
    return isFree;
  });

/** The one way to change a file from what it holds. `edit` runs under its lock, so no other process's change is lost. */
export function editTextFile(file: string, edit: (text: string) => string): void {
  withLock(file, () => {
    const before = readWithMark(file) ?? '';
    const after = (before.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '') + edit(withoutMark(before));
    if (after !== before) writeWholeSync(file, after);
  });
}

export function readDocument(file: string): JsonObject {
  try {
    return asObject(parseJsonc(readTextFile(file) ?? ''));
  } catch (error) {
    throw new Fault('configuration', `${file}: ${messageOf(error)}`);
  }
}

/** Edits a file that people also edit by hand. One that does not parse is never overwritten. */
export function editJsoncFile(file: string, edit: (text: string) => string): void {
  try {
    editTextFile(file, edit);
  } catch (error) {
    if (!(error instanceof JsoncError)) throw error;
    throw new Fault('configuration', `${file} was not changed, because it has an error: ${error.message}`);
  }
}
