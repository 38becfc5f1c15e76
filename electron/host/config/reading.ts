// The files behind the configuration, each parsed again only when it has changed.

import fs from 'node:fs';
import { isLoaded, loadLanguage } from '#shared/config/documents.ts';
import { type ConfigFile, type FileServer, readConfig, unparsed, withoutServers } from '#shared/config/file.ts';
import { FORMATS } from '#shared/config/formats.ts';
import { parseJsonc } from '#shared/config/jsonc.ts';
import type { Surroundings } from '#shared/config/packaged.ts';
import { orElse } from '#shared/failure.ts';
import { asObject, type JsonObject } from '#shared/json.ts';
import { readTextFile } from '../storage/text-file.ts';
import type { SourceFile } from './entry.ts';

export interface Parsed extends ConfigFile {
  text?: string;
  /** While a file does not parse, the servers that it had stay. */
  lastGood: FileServer[];
}

/** The servers of each file. */
export class ParsedFiles {
  /** Set when a file was passed over because its language is still loading. */
  loading?: Promise<unknown>;
  private readonly known = new Map<string, Parsed & { key?: string }>();

  constructor(private readonly surroundingsOf: (file: SourceFile) => Surroundings) {}

  /** A file that the user named is read whatever it looks like. */
  of(file: SourceFile, isNamed: boolean): Parsed {
    const before = this.known.get(file.path);
    const { sign, language, isManifest } = FORMATS[file.format];
    const keep = (read: ConfigFile, text?: string, key?: string) => {
      const parsed = { ...read, text, key, lastGood: read.servers ?? before?.lastGood ?? [] };
      this.known.set(file.path, parsed);
      return parsed;
    };
    let text: string;
    try {
      text = readTextFile(file.path) ?? '';
    } catch (error) {
      // Many a manifest.json is some other program's.
      const mayBeUnrelated = isManifest && sign && !isNamed && !before?.lastGood.length;
      return keep(mayBeUnrelated ? withoutServers([]) : unparsed(error));
    }
    if (text === '' || (!isNamed && sign?.test(text) === false)) return keep(withoutServers([]), text);
    if (!isLoaded(language)) {
      this.loading = Promise.all([this.loading, loadLanguage(language)]);
      return keep(withoutServers(undefined));
    }
    const surroundings = this.surroundingsOf(file);
    const key = JSON.stringify([file.format, surroundings]);
    return before?.text === text && before.key === key
      ? before
      : keep(readConfig(text, file.format, surroundings), text, key);
  }
}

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
