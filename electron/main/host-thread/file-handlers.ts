import { readConfig } from '#shared/config/file.ts';
import { hasMovableSecret, mayHoldSecret } from '#shared/config/secrets.ts';
import type { Handlers } from '#shared/contract.ts';
import { Fault } from '#shared/failure.ts';
import { savedCallSchema } from '#shared/saved/format.ts';
import { fileServerId } from '../../host/config/entry.ts';
import { readSettings } from '../../host/config/settings.ts';
import { parseSavedCall } from '../../host/saved/files.ts';
import { editTextFile, readTextFile } from '../../host/storage/text-file.ts';
import type { WindowContext } from './context.ts';

const draftKey = (file: string) => `file-draft:${file}`;

/** Unfinished text cannot be parsed, so any line that might hold a secret counts as one. */
function mightHoldSecret(text: string): boolean {
  const values = text.replace(
    /"(id|description)"\s*:\s*"[^"\n]*"|"password"\s*:\s*(true|false)|"[^"\n]*"\s*:\s*"[^"\n]*\$\{[^"\n]*"/g,
    '',
  );
  return /:\/\/[^\s/"]*@/.test(values) || (values.match(/[\w-]+/g) ?? []).some(mayHoldSecret);
}

/** The editor. It reaches the settings, saved calls and the files that define servers, and no others. */
export function fileHandlers({ host, store, desktop, saved }: WindowContext) {
  const { configuration } = host;
  function sourceAt(file: string) {
    const source = configuration.files.find(({ path }) => path === file);
    if (!source && file !== configuration.settingsFile && !saved.has(file))
      throw new Fault('configuration', `${file} is not a file of this folder or profile.`);
    return source;
  }
  return {
    'files.locate': ({ which }) =>
      which === 'settings' ? configuration.settingsFile : configuration.fileFor(which).path,
    async 'files.read'({ file }) {
      const draft = await store.remote.value(draftKey(file));
      return {
        path: file,
        format: sourceAt(file)?.format,
        schema: saved.has(file) ? savedCallSchema() : undefined,
        text: readTextFile(file) ?? '',
        draft: draft ? JSON.parse(draft) : undefined,
      };
    },
    'files.check'({ file, text }) {
      const source = sourceAt(file);
      if (saved.has(file)) {
        const { problem } = parseSavedCall(text);
        return {
          servers: [],
          problems: problem ? [{ ...problem, code: 'invalid-saved-call', level: 'error', server: null, path: [] }] : [],
        };
      }
      if (!source) return { problems: readSettings(file, text).problems, servers: [] };
      const read = readConfig(text, source.format, source.owner?.path);
      const servers = (read.servers ?? []).map((server) => ({
        serverId: fileServerId(file, server.name),
        line: read.positionOf({ server: server.name, path: server.path })?.line ?? 1,
        hasSecret: hasMovableSecret(server),
      }));
      const duplicates = configuration.problems.filter(
        (problem) => problem.file === file && problem.code === 'duplicate-name',
      );
      return {
        servers,
        problems: [
          ...configuration.problemsIn(source, read),
          ...duplicates.map((problem) => ({ ...problem, ...read.positionOf(problem) })),
        ],
      };
    },
    async 'files.write'({ file, text, base }) {
      sourceAt(file);
      editTextFile(file, (onDisk) => {
        if (onDisk !== base && onDisk !== text)
          throw new Fault('configuration', `${file} was changed by another program, so it was not saved.`);
        return text;
      });
      await store.putValue(draftKey(file), '');
      host.reload();
      if (saved.has(file)) saved.scan();
    },
    'files.keepDraft': ({ file, text, base }) =>
      store.putValue(
        draftKey(file),
        text === base || mightHoldSecret(text + base) ? '' : JSON.stringify({ text, base }),
      ),
    async 'files.pickManifest'() {
      const file = await desktop.pickPath(['json']);
      return file && readTextFile(file);
    },
  } satisfies Partial<Handlers>;
}
