import fs from 'node:fs';
import { parseJsonc } from '#shared/config/jsonc.ts';
import { orElse } from '#shared/failure.ts';
import { asObject, type JsonObject } from '#shared/json.ts';
import { readTextFile } from '../storage/text-file.ts';

/** Reads the files that bear on servers without defining any. One that is missing or broken says nothing. */
export class SideFiles {
  /** What was asked for since the last `forget`, and so must be watched. */
  private readonly texts = new Map<string, string>();
  private readonly documents = new Map<string, { text: string; document: JsonObject }>();

  get paths(): string[] {
    return [...this.texts.keys()];
  }

  forget(): void {
    this.texts.clear();
  }

  text(file: string): string {
    const text = this.texts.get(file) ?? orElse('', () => readTextFile(file) ?? '');
    this.texts.set(file, text);
    return text;
  }

  document(file: string): JsonObject {
    const text = this.text(file);
    const known = this.documents.get(file);
    const document = known?.text === text ? known.document : orElse({}, () => asObject(parseJsonc(text)));
    this.documents.set(file, { text, document });
    return document;
  }
}

export const namesIn = (folder: string) => (fs.existsSync(folder) ? orElse([], () => fs.readdirSync(folder)) : []);
