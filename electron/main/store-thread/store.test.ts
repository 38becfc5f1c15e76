import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { SHARED_RUN } from '#shared/traffic.ts';
import { MIGRATIONS } from './database.ts';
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

function scratchFile() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'store-'));
  onTestFinished(() => fs.rmSync(folder, { recursive: true }));
  return path.join(folder, 'workbench.db');
}

test('the oldest traffic goes first, and is counted', () => {
  const store = openStore(':memory:');
  store.appendTraffic(
    [1, 2, 3].map((id) => line(id)),
    4000,
  );
  expect(ids(store)).toEqual([1, 2, 3]);
  expect(store.appendTraffic([line(4), line(5)], 4000).evicted).toBe(2);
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

test('a run that was under way when the workbench died opens as interrupted', () => {
  const file = scratchFile();
  const store = openStore(file);
  store.saveRun({ id: 1, serverId: 's', kind: 'tools', key: 't', status: 'running', arguments: '{}' });
  store.close();
  expect(openStore(file).run(1).status).toBe('interrupted');
});

test('a store from a newer version is refused and left as it is', () => {
  const file = scratchFile();
  new DatabaseSync(file).exec('PRAGMA user_version = 99');
  const before = fs.readFileSync(file);
  expect(() => openStore(file)).toThrow('newer version');
  expect(fs.readFileSync(file)).toEqual(before);
});

test('a store of version 1 opens whole, and gains conversations', () => {
  const file = scratchFile();
  const old = new DatabaseSync(file);
  old.exec(`${MIGRATIONS[0]} PRAGMA user_version = 1; INSERT INTO ui VALUES ('draft', 'kept')`);
  old.close();
  const store = openStore(file);
  store.saveMessage({ id: 'c', title: 'Hello', updatedAt: 1 }, 0, '{}');
  expect([store.value('draft'), store.messages('c')]).toEqual(['kept', ['{}']]);
});
