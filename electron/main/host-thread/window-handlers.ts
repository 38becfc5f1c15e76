import type { Handlers } from '#shared/contract.ts';
import { refuseUnopenable } from '#shared/links.ts';
import { writeSetting } from '../../host/config/settings.ts';
import { FileEditor } from '../../host/editing/files.ts';
import { readTextFile } from '../../host/storage/text-file.ts';
import { writeWhole } from '../../host/storage/writing.ts';
import type { WindowContext } from './context.ts';
import { openWorkspace, switchProfile } from './startup.ts';

/** The name may come from a server, so it is made harmless before it is suggested. */
export async function saveFile(
  desktop: WindowContext['desktop'],
  name: string,
  content: string | Uint8Array,
): Promise<void> {
  const harmless = name.replace(/[^\p{L}\p{N} ._-]+/gu, '-').replace(/^[.-]+/, '');
  const file = await desktop.pickSavePath(harmless.slice(-120));
  if (file) await writeWhole(file, content);
}

export function windowHandlers(context: WindowContext) {
  const { host, questions, store, drafts, saved, state, desktop } = context;
  const { configuration } = host;
  const { profiles } = configuration;
  const editor = new FileEditor({ ...host, store, tests: [saved, context.evals] });
  const unsent = new Map<string, string>();
  return {
    'state.subscribe'() {
      // A new page has none of the old one's frames.
      context.apps.close();
      state.sendSnapshot();
    },
    'ui.load': ({ key }) => drafts.get(`ui:${key}`),
    'ui.save': ({ key, value }) => drafts.put(`ui:${key}`, value),
    'unsent.keep'({ owner, values }) {
      if (values === undefined) unsent.delete(owner);
      else unsent.set(owner, values);
    },
    'unsent.load': () => Object.fromEntries(unsent),
    'settings.set'({ key, value }) {
      writeSetting(configuration.settingsFile, key, value);
      host.servers.reload();
    },
    'notices.dismiss': ({ key }) => state.publish({ notices: { [key]: null } }),
    async 'workspace.pick'({ kind }) {
      const location = await desktop.pickPath(kind === 'file' ? ['code-workspace'] : undefined);
      if (location) openWorkspace(context, location);
    },
    'workspace.open': ({ path }) => openWorkspace(context, path),
    'files.locate': ({ which }) =>
      which === 'settings'
        ? configuration.settingsFile
        : (which === 'folder' ? configuration.folderFile : configuration.fileFor(which)).path,
    'files.read': ({ file }) => editor.read(file),
    'files.check': ({ file, text }) => editor.check(file, text),
    'files.write': ({ file, text, base }) => editor.write(file, text, base),
    'files.keepDraft': ({ file, text, base }) => editor.keepDraft(file, text, base),
    'files.pickManifest': () => desktop.pickPath(['json']).then((file) => file && readTextFile(file)),
    'profiles.use'({ name, isNew }) {
      if (isNew) profiles.create(name);
      switchProfile(context, name);
    },
    'profiles.export': () => saveFile(desktop, `${profiles.active}.mcp-profile.json`, profiles.export()),
    async 'profiles.import'() {
      const file = await desktop.pickPath(['json']);
      if (!file) return;
      const { name, droppedProviders } = profiles.import(file);
      switchProfile(context, name);
      if (!droppedProviders) return;
      const message = `The providers of "${name}" were not imported, because they are code that would run unasked.`;
      host.notify('profile', { side: 'configuration', message, hint: 'Add the ones that you trust in Settings.' });
    },
    'inputs.edit': ({ key }) => host.answers.edit(key),
    'inputs.clear': ({ key }) => host.answers.clear((saved) => (key ?? saved.key) === saved.key),
    'workspace.close': () => openWorkspace(context, null),
    'questions.answer': ({ id, answer }) => questions.answer(id, answer),
    'approvals.revoke': ({ id }) => host.approvals.revoke(id),
    'apps.allowDevServer': ({ serverId, origin }) => context.apps.allowDevServer(serverId, origin),
    'apps.properties': ({ handle }) => desktop.propertiesInApp(handle),
    'apps.checkAccessibility': ({ id }) => desktop.checkAccessibility(id),
    'apps.frame': (input) => desktop.actOnFrame(input),
    'apps.picture': (input) => desktop.takePicture(input),
    'desktop.saveFile': ({ name, content, encoding }) => saveFile(desktop, name, Buffer.from(content, encoding)),
    async 'desktop.openLink'({ url }) {
      refuseUnopenable(url, 'configuration');
      await desktop.openLink(url);
    },
  } satisfies Partial<Handlers>;
}
