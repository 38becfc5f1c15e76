import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { hostWith, mirror, places, textOf, until } from '../../../e2e/support/direct-host.ts';
import { removeServer, saveFields } from './editing.ts';
import { readFields } from './fields.ts';

const other = mirror({ env: { MODE: 'other' } });
const idOf = (host, name) => host.servers.named(name).entry.id;

function edit(host, name, change, newName = name) {
  const { entry } = host.servers.named(name);
  const shown = { name, fields: readFields(entry), runOn: entry.runOn };
  return saveFields(host, entry.id, { ...shown, name: newName, shown, fields: { ...shown.fields, ...change } });
}

test('a form does not undo a rename that it has not seen', async () => {
  const host = hostWith();
  const { id, name, runOn } = host.server.entry;
  const shown = { name, runOn, fields: readFields(host.server.entry) };
  host.place.configure({ renamed: mirror() });
  await expect(saveFields(host, id, { ...shown, shown })).rejects.toThrow('while the form was open');
});

test('a rename in the file keeps the server: its process, its trust and its approvals', async () => {
  const host = hostWith();
  host.user.approval = (question) => ({ scope: 'always', wholeServer: false, arguments: question.arguments });
  await host.call('write');
  host.place.configure({ renamed: mirror() });
  host.servers.reload();
  expect(host.servers.named('renamed')).toBe(host.server);
  expect(textOf(await host.call('write'))).toBe('write 2');

  // Renamed again while the window is closed, and seen first by a command.
  host.place.configure({ third: mirror(), mirror: other });
  for (const isAttended of [false, true]) {
    const later = host.place.open({ isAttended });
    await later.call('write');
    expect([idOf(later, 'third'), later.asked]).toEqual([host.server.entry.id, []]);
    expect(idOf(later, 'mirror')).not.toBe(host.server.entry.id);
  }
});

test('a rename in the form, with other changes, keeps the id and what was refused', async () => {
  const host = hostWith();
  const { id } = host.server.entry;
  host.approvals.grant({
    serverId: id,
    serverName: 'mirror',
    fingerprint: 'earlier',
    sampling: 'during calls',
    scope: 'always',
    isRefusal: true,
  });
  await host.server.start();
  await edit(host, 'mirror', { env: { MODE: 'other' } }, 'renamed');
  const { fingerprint } = (await host.server.start()).launch;
  expect([idOf(host, 'renamed'), host.asked.length]).toEqual([id, 1]);
  expect(host.approvals.samplingConsent({ serverId: id, fingerprint, sampling: 'during calls' }).isRefusal).toBe(true);
});

test('a move to another file keeps the id, and not the trust', async () => {
  const host = hostWith();
  await host.server.start();
  host.place.configure({});
  host.place.configure({ mirror: mirror({ cwd: host.place.project }) }, 'user');
  host.servers.reload();
  expect(idOf(host, 'mirror')).not.toBe(host.server.entry.id);

  const place = places();
  const entry = mirror({ cwd: place.root });
  place.configure({ mirror: entry });
  const moved = place.open();
  const id = idOf(moved, 'mirror');
  await moved.call('pid');
  place.configure({});
  place.configure({ mirror: entry }, 'user');
  moved.servers.reload();
  await moved.call('pid');
  expect([idOf(moved, 'mirror'), moved.asked.length]).toEqual([id, 2]);
});

test('a removed server leaves nothing to the next of its name', async () => {
  const host = hostWith();
  host.user.approval = (question) => ({ scope: 'always', wholeServer: true, arguments: question.arguments });
  await host.call('write');
  host.server.setProtocol('legacy');
  await removeServer(host, host.server.entry.id);
  host.place.configure({ mirror: mirror() });
  host.servers.reload();
  const next = host.servers.named('mirror');
  expect(next.entry.id).not.toBe(host.server.entry.id);
  expect([next.protocol, host.launcher.isTrusted(next.entry), host.approvals.list()]).toEqual(['auto', false, []]);
  for (const file of ['servers.json', 'trust.json'])
    expect(fs.readFileSync(path.join(host.place.data, file), 'utf8')).not.toContain(host.server.entry.id);
});

test('one that is taken out of the file is the same when it comes back, and another of its name is not', () => {
  const { place, servers, server } = hostWith();
  const idAfter = (...versions) => {
    for (const version of versions) {
      if (typeof version === 'string') fs.writeFileSync(place.files.project, version);
      else place.configure(version);
      servers.reload();
    }
    return servers.named('mirror').entry.id;
  };
  const { id } = server.entry;
  expect(idAfter({}, { mirror: other })).not.toBe(id);
  expect(idAfter({}, { mirror: mirror() })).toBe(id);
  // An editor empties a file as it saves, and people save what does not parse.
  expect(idAfter('', '{"servers": {', { mirror: { command: 7 } }, { mirror: mirror({ env: { A: 'b' } }) })).toBe(id);
});

test('an edit while the keychain is locked keeps the inputs that it holds', async () => {
  const place = places();
  const inputs = [{ id: 'key', type: 'promptString', password: true }];
  place.configure({ mirror: mirror({ env: { SAY: '${input:key}' } }) }, 'project', { inputs });
  const held = new Map();
  let isLocked = false;
  const unlocked = (work) => async (value) => (isLocked ? Promise.reject(new Error('It is locked.')) : work(value));
  const open = () => {
    const host = place.open();
    host.answers.keychain.open = async (account) => ({
      getPassword: unlocked(() => held.get(account)),
      setPassword: unlocked((value) => void held.set(account, value)),
      deleteCredential: unlocked(() => held.delete(account)),
    });
    return host;
  };
  const first = open();
  first.user.input = () => ({ value: 'kept-answer' });
  await first.call('pid');
  await first.servers.stopAll();

  isLocked = true;
  const second = open();
  await edit(second, 'mirror', { env: { SAY: '${input:key}', MODE: 'other' } }, 'renamed');
  second.user.input = () => ({ value: 'for-now' });
  expect(textOf(await second.call('say'))).toBe('for-now');

  isLocked = false;
  const third = open();
  expect([textOf(await third.call('say')), third.asked]).toEqual(['kept-answer', []]);
});

test('of two servers with one name in a file, the form shows and changes the one that runs', async () => {
  const place = places();
  fs.mkdirSync(path.dirname(place.files.project));
  const twice = (first) => `{ "servers": { "twin": { "command": "${first}" }, "twin": { "command": "unused" } } }`;
  fs.writeFileSync(place.files.project, twice('used'));
  const host = place.open();
  const { entry } = host.servers.named('twin');
  const shown = { name: 'twin', fields: readFields(entry), runOn: entry.runOn };
  expect(shown.fields.command).toBe('used');
  await saveFields(host, entry.id, { ...shown, shown, fields: { ...shown.fields, command: 'changed' } });
  expect(JSON.parse(fs.readFileSync(place.files.project, 'utf8')).servers.twin).toEqual({ command: 'unused' });
  expect(host.servers.named('twin').entry.definition.command).toBe('changed');
});

test('a reload tells the window of a stopped server only when what it shows may have changed', async () => {
  const place = places({ MODE: 'one' });
  const plain = { command: 'plain', args: ['${env:MODE}'] };
  const envFile = path.join(place.project, '.env');
  fs.writeFileSync(envFile, 'LEVEL=1');
  place.configure({ plain, reading: { command: 'reading', envFile }, edited: { command: 'before' } });
  const { servers, state } = place.open();
  const viewOf = (name) => state.servers[servers.named(name).entry.id];
  await until(() => viewOf('plain'));
  const untouched = viewOf('plain');

  fs.writeFileSync(envFile, 'LEVEL=2');
  place.configure({ plain, reading: { command: 'reading', envFile }, edited: { command: 'after' } });
  servers.reload();
  await until(() => viewOf('edited').launch.target === 'after');
  expect(viewOf('reading').launch.env).toEqual({ LEVEL: '2' });
  expect(viewOf('plain')).toBe(untouched);

  vi.stubEnv('MODE', 'two');
  servers.reload();
  await until(() => viewOf('plain').launch.target === 'plain two');
  fs.writeFileSync(path.join(place.data, 'settings.json'), '{ "access": "none" }');
  servers.reload();
  await until(() => viewOf('plain').forbidden);
});
