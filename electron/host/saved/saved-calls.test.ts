import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { hostWith, mirror, places } from '../../../e2e/support/direct-host.ts';
import { contractChanges } from '../contracts/changes.ts';
import { contractOf } from '../contracts/contract.ts';
import { SavedCalls } from './saved-calls.ts';

const RANDOM = 'q8Zr3LmN0pXv7TbK2wYd5HcJ9fGs4AeU6iOt1RnB';
const saying = (value) => mirror({ env: { SAY: JSON.stringify(value) } });
const stepsIn = (file) => JSON.parse(fs.readFileSync(file, 'utf8')).steps;

async function outcomeOf(host, saved = new SavedCalls(host)) {
  saved.scan();
  await saved.run();
  return host.state.savedCalls[0].outcome;
}

function write(project, steps) {
  const file = path.join(project, 'mcp-calls/one.call.json');
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, JSON.stringify({ version: 1, server: 'mirror', steps }));
  return file;
}

test('a snapshot tests a field named token, and a number that holds a password', async () => {
  const host = hostWith(saying({ token: 'IDENT', size: 91234567 }), { DB_PASSWORD: '123456' });
  const file = await new SavedCalls(host).save({ runIds: [(await host.call('say')).run.id] });
  expect(stepsIn(file)[0].expect).toEqual({
    snapshot: { content: [{ type: 'text', text: { token: 'IDENT', size: 91234567 } }] },
  });
  expect((await outcomeOf(host)).status).toBe('passed');
  host.place.configure({ mirror: saying({ token: 'NUMBER', size: 91234567 }) });
  host.servers.reload();
  expect((await outcomeOf(host)).steps[0].mismatches).toEqual([
    { pointer: '/content/0/text/token', expected: '"IDENT"', actual: '"NUMBER"' },
  ]);
});

test.each(['in memory', 'stored only'])("a secret's place is listed in ignore, for a run that is %s", async (where) => {
  const host = hostWith();
  const { run } = await host.call('sign_in', { user: 'me', password: 'abc', pin: '7', access_token: RANDOM });
  if (where === 'stored only') host.secrets.originals.clear('');
  const [step] = stepsIn(await new SavedCalls(host).save({ runIds: [run.id] }));
  expect(step.arguments).toEqual({
    user: 'me',
    password: '${input:password}',
    pin: '${input:pin}',
    access_token: '${input:access_token}',
  });
  expect(step.expect).toEqual({
    ignore: ['password', 'pin', 'access_token'].map((name) => `/content/0/text/${name}`),
    snapshot: { content: [{ type: 'text', text: { user: 'me' } }] },
  });
});

test('a snapshot with dots in it tests the rest, says which place it cannot, and is mended by taking it again', async () => {
  const host = hostWith(saying({ token: 'IDENT', note: 'before middle after' }));
  const snapshotWith = (note) => [
    { tool: 'say', expect: { snapshot: { content: [{ type: 'text', text: { token: '••••••', note } }] } } },
  ];
  write(host.place.project, snapshotWith('other •••••• after'));
  expect((await outcomeOf(host)).steps[0].mismatches).toMatchObject([{ pointer: '/content/0/text/note' }]);

  const [file, saved] = [write(host.place.project, snapshotWith('before •••••• after')), new SavedCalls(host)];
  const { status, steps } = await outcomeOf(host, saved);
  expect([status, ...steps[0].untested]).toEqual(['passed', '/content/0/text/token', '/content/0/text/note']);
  await saved.accept(file, 0);
  expect(stepsIn(file)[0].expect.snapshot.content[0].text).toEqual({ token: 'IDENT', note: 'before middle after' });
  expect(host.state.savedCalls[0].outcome.steps[0].untested).toEqual([]);
});

test('a failure quotes no secret, however it is cut', async () => {
  const host = hostWith(mirror({ env: { API_TOKEN: 'top-secret-value', SAY: `${'x'.repeat(290)}top-secret-value` } }));
  write(host.place.project, [
    { tool: 'say', expect: { assert: [{ path: '/content/0/text', equals: 'y' }], snapshot: {} } },
  ]);
  const { steps } = await outcomeOf(host);
  expect(steps[0]).toMatchObject({ failures: [expect.any(String)], mismatches: [{ pointer: '/content' }] });
  expect(JSON.stringify(steps)).not.toContain('top-s');
});

test("a project's file reaches one of the user's own servers only with their word", async () => {
  const place = places();
  place.configure({ mirror: mirror() }, 'user');
  write(place.project, [{ tool: 'pid' }]);
  const host = place.open();
  expect([(await outcomeOf(host)).status, host.traffic]).toEqual(['cancelled', []]);
  host.user.project = () => ({ verdict: 'send' });
  expect((await outcomeOf(host)).status).toBe('passed');
  const later = place.open();
  expect([(await outcomeOf(later)).status, later.asked]).toEqual(['passed', []]);
  await expect(later.call('write')).rejects.toThrow('Cancelled');
});

test('a contract is the same whatever is inherited, and says what dots keep it from comparing', async () => {
  const host = hostWith(mirror({ env: { DESCRIPTION: 'Uses top-secret-value.', API_TOKEN: 'top-secret-value' } }), {
    DB_PASSWORD: 'password',
  });
  const contract = await contractOf(host.server);
  const written = JSON.stringify(host.secrets.hide(contract));
  expect(written).toContain('"required":["password"]');
  expect(contractChanges(JSON.parse(written), contract)).toMatchObject([{ code: 'hidden-value', place: 'tool print' }]);
  // As earlier versions wrote it.
  const changes = contractChanges(JSON.parse(written.replaceAll('"password"', '"••••••"')), contract);
  expect(changes.map(({ code }) => code)).toEqual(['hidden-value', 'hidden-value']);
});
