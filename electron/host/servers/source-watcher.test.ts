import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { watchSources } from './source-watcher.ts';

test.each([
  ['and end with a folder', 'site', ['src', '!**/*.test.js'], 'site/src'],
  ['above the folder', 'site/server', ['../**/*.js', '!../**/*.test.js'], 'site/server'],
  [
    'elsewhere, with brackets in its path',
    'host',
    ['ROOT/a (old) [1]/**/*.js', '!ROOT/a (old) [1]/**/*.test.js'],
    'a (old) [1]',
  ],
])('a glob may start %s', (_, from, globs, edited) => {
  const root = fs.mkdtempSync(path.join(os.tmpdir(), 'sources-'));
  for (const name of [from, edited]) fs.mkdirSync(path.join(root, name), { recursive: true });
  const changed = [];
  const sources = {
    globs: globs.map((glob) => glob.replace('ROOT', root)),
    folder: path.join(root, from),
    isCompiled: false,
  };
  const watch = watchSources(sources, (file) => changed.push(path.basename(file)), console.error);
  onTestFinished(() => {
    watch.stop();
    fs.rmSync(root, { recursive: true });
  });
  for (const name of ['a.test.js', 'a.js']) {
    fs.writeFileSync(path.join(root, edited, name), '');
    watch.catchUp();
  }
  expect(changed).toEqual(['a.js']);
});

test('a second save that follows the restart at once is not missed', async () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'sources-'));
  const file = path.join(folder, 'a.js');
  fs.writeFileSync(file, 'first');
  const seen = [];
  const watch = watchSources(
    { globs: ['*.js'], folder, isCompiled: false },
    () => seen.push(fs.readFileSync(file, 'utf8')) === 1 && fs.writeFileSync(file, 'the third'),
    console.error,
  );
  onTestFinished(() => {
    watch.stop();
    fs.rmSync(folder, { recursive: true });
  });
  await watch.ready;
  fs.writeFileSync(file, 'second');
  await vi.waitFor(() => expect(seen).toEqual(['second', 'the third']), 5000);
});

test.each([
  ['empties', (file) => fs.writeFileSync(file, ''), ''],
  ['removes', (file) => fs.rmSync(file), undefined],
])('a save that first %s its file restarts once, and so does leaving it that way', async (_, beginSave, left) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'sources-'));
  const file = path.join(folder, 'a.js');
  fs.writeFileSync(file, 'first');
  const seen = [];
  const watch = watchSources(
    { globs: ['*.js'], folder, isCompiled: false },
    () => seen.push(fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : undefined),
    console.error,
  );
  onTestFinished(() => {
    watch.stop();
    vi.useRealTimers();
    fs.rmSync(folder, { recursive: true });
  });
  await watch.ready;
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const restarts = async (count) => {
    while (seen.length < count) await nextTurn().then(() => vi.advanceTimersByTime(1));
  };

  fs.writeFileSync(file, 'second');
  await restarts(1);
  // The later look after that save falls inside the next one.
  beginSave(file);
  vi.advanceTimersByTime(100);
  fs.writeFileSync(file, 'the third');
  vi.runAllTimers();
  expect(seen).toEqual(['second', 'the third']);

  beginSave(file);
  await restarts(3);
  expect(seen).toEqual(['second', 'the third', left]);
});
