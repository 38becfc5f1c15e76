import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fillDisk, scratchFolder, testOnLinux } from '../../../e2e/support/disk.ts';
import { recordingHeader } from '../tap/recording.ts';
import { exportTraffic, importTraffic } from './exports.ts';
import { Taps } from './taps.ts';

const line = (id) => ({
  id,
  time: id,
  serverId: 's',
  kind: 'stderr',
  summary: '',
  body: 'é',
  size: 2,
  failed: false,
  runId: 1,
});
const run = {
  id: 1,
  serverId: 's',
  serverName: 'mine',
  kind: 'tools',
  key: 't',
  arguments: '{}',
  startedAt: 1,
  status: 'ok',
};
const source = {
  names: { s: 'mine' },
  selection: async () => ({ ids: [1, 2], serverIds: ['s'] }),
  lines: async ([id]) => ({ lines: [line(id)], taken: 1 }),
  run: async () => run,
  response: async () => '{}',
  hide: (recorded) => recorded,
};

function sink() {
  const taken = [];
  const take = (record) => void taken.push(record);
  return { taken, nextId: () => taken.length + 1, nextRunId: () => 1, write: take, saveRun: take, backlog() {} };
}

test('an export opens whole, and cut at any byte it does not', async () => {
  const file = path.join(scratchFolder(), 'a.jsonl');
  await exportTraffic(file, {}, source);
  const whole = sink();
  const { names, problem } = await importTraffic(file, whole);
  expect([Object.values(names), problem, whole.taken.length]).toEqual([['mine (a.jsonl)'], undefined, 3]);

  for (let length = fs.statSync(file).size - 1; length >= 0; length--) {
    fs.truncateSync(file, length);
    const said = await importTraffic(file, sink()).then(
      (opened) => `${Object.values(opened.names)} ${opened.problem}`,
      String,
    );
    expect(said, `at ${length} bytes`).toMatch(/incomplete.*is cut short|^Error: .*(is cut short|holds no traffic)/);
  }
});

test('an export of version 1 opens whole', async () => {
  const into = sink();
  const { problem } = await importTraffic('e2e/fixtures/released/traffic.mcp.jsonl', into);
  expect([problem, into.taken.length]).toEqual([undefined, 57 + 6]);
});

testOnLinux('an export that fails leaves the earlier one, and nothing else', async () => {
  const folder = scratchFolder();
  const file = path.join(folder, 'a.jsonl');
  fs.writeFileSync(file, 'earlier');
  await expect(exportTraffic(file, {}, { ...source, run: () => Promise.reject(new Error('gone')) })).rejects.toThrow(
    'gone',
  );
  fillDisk(200);
  await expect(exportTraffic(file, {}, source)).rejects.toThrow('cannot be written');
  expect([fs.readdirSync(folder), fs.readFileSync(file, 'utf8')]).toEqual([['a.jsonl'], 'earlier']);
});

test("tap's file is taken in once, and stays until its lines are on the disk", async () => {
  const dataFolder = scratchFolder();
  const deadPid = 2 ** 31 - 1;
  const file = path.join(dataFolder, 'tap', `1-${deadPid}.jsonl`);
  fs.mkdirSync(path.dirname(file));
  fs.writeFileSync(
    file,
    `${recordingHeader({ s: 'mine' }, { pid: deadPid })}${JSON.stringify({ traffic: line(1) })}\n`,
  );
  const store = { ...sink(), value: async () => undefined, putValue: vi.fn(), isLasting: vi.fn(async () => false) };
  const notify = vi.fn();
  const taps = new Taps({ dataFolder, notify }, store);
  onTestFinished(() => taps.stop());
  await taps.start();
  await expect.poll(() => store.isLasting.mock.calls.length, { timeout: 10_000 }).toBeGreaterThan(1);
  expect([fs.existsSync(file), store.putValue.mock.calls]).toEqual([true, []]);

  store.isLasting.mockResolvedValue(true);
  await expect.poll(() => fs.existsSync(file), { timeout: 10_000 }).toBe(false);
  expect([store.taken.length, notify.mock.calls]).toEqual([1, []]);
});
