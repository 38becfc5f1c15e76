import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test, vi } from 'vitest';
import { hostWith } from '../../../e2e/support/direct-host.ts';
import { locateSource, openInEditor } from './source-files.ts';

function project() {
  const { place, server } = hostWith();
  const write = (name, content = '') => {
    const file = path.join(place.project, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, content, { mode: 0o755 });
    return file;
  };
  const editor = write('bin/code', '#!/bin/sh\nprintf "%s\\n" "$@" > "$0.got"');
  vi.stubEnv('PATH', path.dirname(editor));
  return { server, write, editor, got: () => fs.readFileSync(`${editor}.got`, 'utf8').trim().split('\n') };
}

test('only a regular file is found: by its path, its URL, its folder or its package', async () => {
  const { server, write } = project();
  const [script, java] = [write('my src/a.js'), write('src/main/java/shop/Shop.java')];
  const written = [script, pathToFileURL(script).href, './my src/a.js', 'shop/Shop.java'];
  const others = ['my src', 'b.js', '/dev/null', `/${script}`, 'file://%', 'a\0.js'];
  expect(await Promise.all([...written, ...others].map((file) => locateSource(file, server)))).toEqual([
    ...[script, script, script, java],
    ...others.map(() => undefined),
  ]);
});

test("a file's name reaches the editor as one argument, whatever it holds", async () => {
  const { write, editor, got } = project();
  const file = write("-a $(b) {line}; 'c'.js");
  await openInEditor({ file, line: 3, column: 9 }, '');
  expect(got()).toEqual(['-r', '-g', `${file}:3:9`]);
  await openInEditor({ file, line: 3 }, `${editor} +{line} {file}`);
  expect(got()).toEqual(['+3', file]);
});

test('what cannot be opened says why, and what to set', async () => {
  const { write, editor } = project();
  const open = (setting, file = editor) => openInEditor({ file, line: 1 }, setting).catch(({ failure }) => failure);
  const hint = expect.stringContaining('Set Editor in Settings');
  expect((await open('', path.dirname(editor))).message).toContain('is not a file');
  expect(await open('absent')).toMatchObject({ message: expect.stringContaining('"absent" was not found'), hint });
  expect((await open(write('failing', '#!/bin/sh\nexit 3'))).message).toContain('status 3');
  vi.stubEnv('PATH', '');
  expect(await open('')).toMatchObject({ message: 'No editor was found.', hint });
});

test('an imported profile brings no editor', () => {
  const { place, configuration } = hostWith();
  const { profiles } = configuration;
  const file = path.join(place.root, 'profile.json');
  fs.writeFileSync(
    file,
    JSON.stringify({ ...JSON.parse(profiles.export()), settings: { editor: 'a', theme: 'dark' } }),
  );
  const settings = path.join(profiles.folderOf(profiles.import(file).name), 'settings.json');
  expect(JSON.parse(fs.readFileSync(settings, 'utf8'))).toEqual({ version: 1, theme: 'dark' });
});
