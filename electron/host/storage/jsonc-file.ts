import { JsoncError, parseJsonc } from '#shared/config/jsonc.ts';
import { Fault, messageOf } from '#shared/failure.ts';
import { asObject, type JsonObject } from '#shared/json.ts';
import { editTextFile, readTextFile } from './text-file.ts';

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
