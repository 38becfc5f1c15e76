import type { ConfigProblem } from '#shared/config/definition.ts';
import { loadLanguage } from '#shared/config/documents.ts';
import { readConfig } from '#shared/config/file.ts';
import { FORMATS } from '#shared/config/formats.ts';
import { hasMovableSecret, mayHoldSecret } from '#shared/config/secrets.ts';
import type { FileCheck, OpenFile } from '#shared/contract.ts';
import { Fault } from '#shared/failure.ts';
import type { Configuration } from '../config/configuration.ts';
import { readSettings } from '../config/settings.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { ValueStore } from '../services.ts';
import { editTextFile, readTextFile } from '../storage/text-file.ts';

const draftKey = (file: string) => `file-draft:${file}`;

/** Unfinished text cannot be parsed, so any line that might hold a secret counts as one. */
function mightHoldSecret(text: string): boolean {
  const values = text.replace(
    /"(id|description)"\s*:\s*"[^"\n]*"|"password"\s*:\s*(true|false)|"[^"\n]*"\s*:\s*"[^"\n]*\$\{[^"\n]*"/g,
    '',
  );
  return /:\/\/[^\s/"]*@/.test(values) || [...new Set(values.match(/[\w-]+/g))].some(mayHoldSecret);
}

interface Parts {
  configuration: Configuration;
  secrets: Secrets;
  servers: { reload(): void };
  store: ValueStore;
  /** The kinds of file that test a server. */
  tests: { has(file: string): boolean; schema(): string; problemsIn(text: string): ConfigProblem[]; scan(): void }[];
}

/** The editor. It reaches the settings, saved calls, evals and the files that define servers, and no others. */
export class FileEditor {
  /** With dots in it, a draft would spoil its file. So one that may hold a secret is kept only until quit. */
  private readonly unstored = new Map<string, string>();

  constructor(private readonly parts: Parts) {}

  async read(file: string): Promise<OpenFile> {
    const { store } = this.parts;
    const draft = this.unstored.get(file) ?? (await store.value(draftKey(file)));
    return {
      path: file,
      format: this.sourceAt(file)?.format,
      schema: this.testsWith(file)?.schema(),
      text: readTextFile(file) ?? '',
      draft: draft ? JSON.parse(draft) : undefined,
    };
  }

  async check(file: string, text: string): Promise<FileCheck> {
    const { configuration } = this.parts;
    const source = this.sourceAt(file);
    if (!source)
      return { servers: [], problems: this.testsWith(file)?.problemsIn(text) ?? readSettings(file, text).problems };
    await loadLanguage(FORMATS[source.format].language);
    const read = readConfig(text, source.format, configuration.surroundingsOf(source));
    const servers = (read.servers ?? []).map((server) => ({
      serverId: configuration.identities.of(file, server.name).id,
      line: read.positionOf({ server: server.name, path: server.path })?.line ?? 1,
      hasSecret: hasMovableSecret(server),
    }));
    const duplicates = configuration.problems
      .filter((problem) => problem.file === file && problem.code === 'duplicate-name')
      .map((problem) => ({ ...problem, ...read.positionOf(problem) }));
    return { servers, problems: [...configuration.problemsIn(source, read), ...duplicates] };
  }

  /** `base` is the text that was edited. */
  async write(file: string, text: string, base: string): Promise<void> {
    const { servers } = this.parts;
    this.sourceAt(file);
    editTextFile(file, (onDisk) => {
      if (onDisk !== base && onDisk !== text)
        throw new Fault('configuration', `${file} was changed by another program, so it was not saved.`);
      return text;
    });
    await this.keepDraft(file, text, text);
    servers.reload();
    this.testsWith(file)?.scan();
  }

  keepDraft(file: string, text: string, base: string): Promise<void> {
    const { store, secrets } = this.parts;
    const draft = text === base ? '' : JSON.stringify({ text, base });
    this.unstored.set(file, draft);
    return store.putValue(draftKey(file), mightHoldSecret(text + base) || secrets.hide(draft) !== draft ? '' : draft);
  }

  private testsWith(file: string) {
    return this.parts.tests.find((kind) => kind.has(file));
  }

  private sourceAt(file: string) {
    const { configuration } = this.parts;
    const source = configuration.files.find(({ path }) => path === file);
    if (!source && file !== configuration.settingsFile && !this.testsWith(file))
      throw new Fault('configuration', `${file} is not a file of this folder or profile.`);
    return source;
  }
}
