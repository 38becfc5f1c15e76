import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { CHAT_TRAFFIC_ID } from '#shared/chat.ts';
import { SHARED_RUN } from '#shared/traffic.ts';
import { fillDisk, scratchFolder, testOnLinux } from '../../../e2e/support/disk.ts';
import { MIGRATIONS } from './database-file.ts';
import { openStore } from './store.ts';

const line = (id, more = {}) => ({
  id,
  time: id,
  serverId: 's',
  kind: 'stderr',
  summary: '',
  body: '',
  size: 800,
  failed: false,
  ...more,
});
const ids = (store, filter = {}) => store.trafficPage(filter, 0, 100).rows.map(({ id }) => id);

const run = (id, more = {}) => ({ id, serverId: 's', kind: 'tools', key: 't', status: 'ok', arguments: '{}', ...more });
const runIds = (store) => store.runPage(0, 100).rows.map(({ id }) => id);
const status = (store) => store.summary().status;
const saved = (store) => expect.poll(store.isLasting, { timeout: 15_000 }).toBe(true);

const scratchFile = () => path.join(scratchFolder(), 'workbench.db');

function releasedFile() {
  const file = scratchFile();
  fs.copyFileSync('e2e/fixtures/released/data/workbench.db', file);
  return file;
}

/** All the bytes in the store's folder, its write-ahead log included. The log's index has no content, and Windows locks it. */
const bytesBeside = (file) =>
  Buffer.concat(
    fs
      .readdirSync(path.dirname(file))
      .filter((name) => !name.endsWith('-shm'))
      .map((name) => fs.readFileSync(path.join(file, '..', name))),
  );

function open(file, heldBytes) {
  const store = openStore(file, undefined, heldBytes);
  let closing: Promise<void>;
  const close = () => (closing ??= store.close());
  onTestFinished(close);
  return { ...store, close };
}

test('the oldest traffic goes first, and is counted', () => {
  const store = openStore(':memory:');
  store.appendTraffic(
    [1, 2, 3].map((id) => line(id)),
    4000,
  );
  expect(ids(store)).toEqual([1, 2, 3]);
  store.appendTraffic([line(4), line(5)], 4000);
  expect(status(store).evicted).toBe(2);
  expect(ids(store)).toEqual([3, 4, 5]);
});

test('a timeline has its own lines, and the shared ones from while it ran', () => {
  const store = openStore(':memory:');
  const request = (id, runId) => line(id, { kind: 'request', direction: 'out', runId });
  const shared = (id) => line(id, { runId: SHARED_RUN });
  const lines = [
    request(1, 7),
    request(2, 8),
    shared(3),
    line(4, { kind: 'response', pairId: 1, runId: 7 }),
    shared(5),
  ];
  store.appendTraffic(lines, Infinity);
  expect(ids(store, { runId: 7 })).toEqual([1, 3, 4]);
  expect(ids(store, { runId: 8 })).toEqual([2, 3, 5]);
});

test('a run that was under way when the workbench died opens as interrupted', async () => {
  const file = scratchFile();
  const store = open(file);
  store.saveRun(run(1, { status: 'running' }));
  await store.close();
  expect(open(file).run(1).status).toBe('interrupted');
});

test('a store from a newer version is refused and left as it is', () => {
  const file = scratchFile();
  const newer = new DatabaseSync(file);
  newer.exec('PRAGMA user_version = 99');
  newer.close();
  const before = fs.readFileSync(file);
  expect(status(open(file)).trouble.message).toContain('cannot be opened: it was written by a newer version');
  expect(fs.readFileSync(file)).toEqual(before);
});

test('a store of version 1 opens whole, and gains conversations', () => {
  const file = scratchFile();
  const old = new DatabaseSync(file);
  old.exec(`${MIGRATIONS[0]} PRAGMA user_version = 1; INSERT INTO ui VALUES ('draft', 'kept')`);
  old.close();
  const store = open(file);
  store.saveMessage({ id: 'c', title: 'Hello', updatedAt: 1 }, 0, '{}');
  expect([store.value('draft'), store.messages('c')]).toEqual(['kept', ['{}']]);
});

test('the oldest finished runs go first, and are counted until the history is cleared', () => {
  const store = open(':memory:');
  store.saveRun(run(1, { status: 'running' }), undefined, 4000);
  for (const id of [2, 2, 2, 3, 4]) store.saveRun(run(id), 'x'.repeat(1000), 4000);
  expect(runIds(store)).toEqual([1, 2, 3, 4]);
  store.saveRun(run(5), 'x'.repeat(1000), 4000);
  expect([runIds(store), status(store).evictedRuns]).toEqual([[1, 3, 4, 5], 1]);
  store.saveRun(run(6), 'x'.repeat(5000), 4000);
  expect(runIds(store)).toEqual([1, 6]);
  store.clearRuns();
  store.saveRun(run(7), 'x'.repeat(3000), 4000);
  expect([runIds(store), status(store).evictedRuns]).toEqual([[1, 7], 0]);
});

test('the runs of a released store count towards the limit', () => {
  const store = open(releasedFile());
  store.saveRun(run(7), '', 200);
  expect([runIds(store), status(store).evictedRuns]).toEqual([[7], 6]);
});

test('clearing a released store gives the room back, leaves no byte, and keeps what comes meanwhile', async () => {
  const file = releasedFile();
  fs.chmodSync(file, 0o600);
  const mode = fs.statSync(file).mode;
  const store = open(file);
  const large = 'private '.repeat(2 ** 20);
  store.saveRun(run(7), large);
  store.appendTraffic([line(60, { body: large })], Infinity);
  store.clearTraffic();
  store.appendTraffic([line(61)], Infinity);
  expect([ids(store), runIds(store).length]).toEqual([[61], 7]);
  store.clearRuns();
  store.putValue('draft', 'typed meanwhile');
  await saved(store);
  const left = bytesBeside(file);
  expect(['private', 'hello Ada', 'out of cheese'].filter((text) => left.includes(text))).toEqual([]);
  expect(left.length).toBeLessThan(2 ** 20);
  await store.close();

  const reopened = open(file);
  expect([ids(reopened), reopened.value('draft'), reopened.conversations().length]).toEqual([
    [61],
    'typed meanwhile',
    1,
  ]);
  expect([reopened.summary().lastRunId, reopened.isLasting(), fs.statSync(file).mode]).toEqual([7, true, mode]);
});

test('what the released version left behind when it cleared goes at the next opening', async () => {
  const file = releasedFile();
  const released = new DatabaseSync(file);
  released.prepare('UPDATE traffic SET body = ?').run('private '.repeat(10_000));
  released.exec('DELETE FROM traffic');
  released.close();
  expect(bytesBeside(file).includes('private')).toBe(true);
  await saved(open(file));
  expect(bytesBeside(file).includes('private')).toBe(false);
});

test('a file that another program has open is not replaced under it', async () => {
  const file = releasedFile();
  const store = open(file);
  const other = new DatabaseSync(file);
  other.exec('SELECT * FROM ui');
  store.clearTraffic();
  await saved(store);
  expect(status(store).trouble.message).toContain('still holds what was deleted: another program is using it');
  other.close();
  await expect.poll(() => status(store).trouble, { timeout: 15_000 }).toBeUndefined();
  expect(bytesBeside(file).includes('notes is ready')).toBe(false);
});

test("a deleted conversation takes its lines and its calls' runs with it, and no others", async () => {
  const file = releasedFile();
  const store = open(file);
  store.appendTraffic([line(60, { serverId: 'chat', kind: 'http' })], Infinity);
  const before = ids(store);
  store.deleteConversation(store.conversations()[0].id);
  expect(ids(store)).toEqual(before.filter((id) => id < 28 || id > 33));
  expect([runIds(store), store.conversations()]).toEqual([[1, 2, 3, 4, 5], []]);
  await saved(store);
  expect(['Please greet', 'the model'].filter((text) => bytesBeside(file).includes(text))).toEqual([]);
});

for (const [when, makeFile, isFullAtFirst, earlier] of [
  ['fills', releasedFile, false, [1]],
  ['is full at the launch that upgrades the store', releasedFile, true, [1]],
  ['is full at the first launch', scratchFile, true, []],
]) {
  testOnLinux(`when the disk ${when}, all shows, and is saved once there is room`, async () => {
    const file = makeFile();
    const early = isFullAtFirst ? undefined : open(file);
    const makeRoom = fillDisk();
    const store = early ?? open(file);
    store.saveRun(run(7), 'answer');
    store.appendTraffic([line(60, { body: 'Ada and hello Ada' })], Infinity);
    store.putValue('draft', 'typed');
    const shown = (from) => [
      ids(from, { search: 'hello Ada' }).length,
      [1, 7].filter((id) => from.runResponse(id)),
      from.value('draft'),
    ];
    const expected = [earlier.length + 1, [...earlier, 7], 'typed'];
    expect(shown(store)).toEqual(expected);
    expect(status(store).trouble.message).toContain('cannot be written');

    makeRoom();
    await saved(store);
    expect(status(store).trouble).toBeUndefined();
    await store.close();
    expect(shown(open(file))).toEqual(expected);
  });
}

testOnLinux('only so much waits in memory: the oldest lines go, never a draft, and that is told', async () => {
  const file = scratchFile();
  const store = open(file, 350_000);
  store.appendTraffic([line(1)], Infinity);
  const makeRoom = fillDisk();
  store.putValue('draft', 'typed');
  for (const id of [2, 3, 4, 5, 6]) store.appendTraffic([line(id, { body: 'x'.repeat(100_000) })], Infinity);
  expect(ids(store)).toEqual([1, 4, 5, 6]);
  expect(status(store).trouble.hint).toContain('were dropped');
  makeRoom();
  await store.close();
  const reopened = open(file);
  expect([ids(reopened), reopened.value('draft')]).toEqual([[1, 4, 5, 6], 'typed']);
});

test("a write that is refused while another program writes is made later, beside that program's", async () => {
  const file = scratchFile();
  const store = open(file);
  const other = new DatabaseSync(file);
  other.exec(`BEGIN; INSERT INTO ui VALUES ('theirs', 'kept')`);
  store.saveRun(run(1), 'answer');
  expect(store.isLasting()).toBe(false);
  other.exec('COMMIT');
  other.close();
  await saved(store);
  expect([store.runResponse(1), store.value('theirs')]).toEqual(['answer', 'kept']);
});

testOnLinux('a change that can never be made does not take the waiting ones with it', () => {
  const store = open(scratchFile());
  fillDisk();
  store.appendTraffic([line(1)], Infinity);
  expect(() => store.appendTraffic([line(2), line(1)], Infinity)).toThrow('UNIQUE');
  expect(ids(store)).toEqual([1]);
});

test('the oldest trials make room, none is a conversation, and they go with the history', async () => {
  const store = openStore(scratchFile());
  onTestFinished(store.close);
  const kept = () => ['a', 'b', 'c'].filter((id) => store.trial(id));
  for (const id of ['a', 'b', 'c']) store.saveTrial(id, 'x'.repeat(9000), 20_000);
  expect(kept()).toEqual(['b', 'c']);
  expect(store.conversations()).toEqual([]);
  store.clearRuns();
  expect(kept()).toEqual([]);
});

test('a long answer is stored once, for as long as its run or its line is there', async () => {
  const file = scratchFile();
  const store = open(file);
  const answers = Array.from({ length: 200 }, (_, index) => `answer ${index} é`.padEnd(20_000, String(index)));
  for (const [index, body] of answers.entries()) {
    store.appendTraffic([line(index + 1, { body, size: body.length })], Infinity);
    store.saveRun(run(index + 1), body);
  }
  expect(ids(store, { search: 'answer 17 é' })).toEqual([18]);
  await store.close();
  expect(bytesBeside(file).length).toBeLessThan(1.2 * answers.join('').length);

  const reopened = open(file);
  expect(reopened.trafficEntry(3).body).toBe(answers[2]);
  reopened.clearTraffic();
  await saved(reopened);
  expect(reopened.runResponse(3)).toBe(answers[2]);
  reopened.clearRuns();
  await saved(reopened);
  expect(bytesBeside(file).includes('answer 2 é')).toBe(false);
});

test("a chat's requests share what they repeat, and each comes back exactly", async () => {
  const file = scratchFile();
  const store = open(file);
  const tools = [{ description: 'a tool'.repeat(5000) }];
  const messages = [];
  const bodies = Array.from({ length: 100 }, (_, turn) => {
    messages.push({ role: 'user', content: 'again' }, { role: 'assistant', content: `turn ${turn}`.repeat(300) });
    return JSON.stringify({ model: 'm', messages, tools });
  });
  const lines = bodies.map((body, index) => line(index + 1, { serverId: CHAT_TRAFFIC_ID, body, size: body.length }));
  store.appendTraffic(lines, Infinity);
  expect(lines.map(({ id }) => store.trafficEntry(id).body)).toEqual(bodies);
  expect(ids(store, { search: 'turn 98"},{"role":"user"' })).toEqual([100]);
  store.appendTraffic([line(101)], 300_000);
  expect(ids(store)).toEqual([100, 101]);
  expect(store.trafficEntry(100).body).toBe(bodies[99]);
  await store.close();
  expect(bytesBeside(file).length).toBeLessThan(bodies.join('').length / 10);
});
