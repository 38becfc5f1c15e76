import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { connect } from 'node:net';
import path from 'node:path';
import { writeBoard } from './support/board.ts';
import { processesWith, ROOT } from './support/processes.ts';
import { inTerminal } from './support/terminal.ts';
import { test as base, CLI, expect, needs } from './support/test.ts';

const keepersOf = ({ data }) => {
  const folder = path.join(data, 'kept');
  return fs.readdirSync(folder).map((name) => JSON.parse(fs.readFileSync(path.join(folder, name), 'utf8')));
};

const test = base.extend({
  /** A project with the board, and commands on a kept server named "notes". */
  async board({ sandbox, cli }, use) {
    const board = writeBoard(sandbox);
    const on = (...args) => cli([...args, '--server', 'notes']);
    const start = (...options) => cli(['start', 'notes', ...options, ...board.target]);
    const said = async (...args) => (await on(...args)).stdout.trim();
    await use({ ...board, on, start, said });
    await cli(['stop', 'notes']);
  },
});

for (const protocol of ['auto', 'legacy'])
  test(`a kept server holds its state, its subscription and its questions (${protocol})`, async ({ board, cli }) => {
    const { on, said } = board;
    expect((await board.start('--protocol', protocol)).stdout).toContain('notes is kept, with 6 tools, 1 resource');
    await on('subscribe', 'notes://all');
    expect(await on('call', 'add_note', '--arg', 'title=Milk')).toMatchObject({ status: 0, stdout: '{"id":1}\n' });
    expect(await said('traffic', '--wait', '10')).toBe('notifications/resources/updated notes://all');
    expect(JSON.parse(await said('traffic', '--json')).traffic).toEqual([]);

    const open = await on('call', 'delete_note', '--arg', 'id=1', '--json');
    expect(open.status).toBe(2);
    expect(JSON.parse(open.stdout).error.question).toMatchObject({
      message: 'Delete Milk?',
      schema: { required: ['confirm'] },
    });
    expect(await said('call', 'delete_note', '--arg', 'id=1', '--answer', 'decline')).toBe('Left alone.');
    expect(await said('read', 'notes://all')).toBe('Milk');
    expect(await said('call', 'delete_note', '--arg', 'id=1', '--answer', '{"confirm":true}')).toBe('Deleted.');

    const failed = await on('call', 'add_note', '--arg', 'title=');
    expect(failed).toMatchObject({ status: 1, stderr: expect.stringMatching(/^error.*\n.*\n {2}add_note: no title/) });

    await cli(['restart', 'notes']);
    await on('traffic');
    expect(await said('call', 'add_note', '--arg', 'title=Tea')).toBe('{"id":1}');
    expect(await said('traffic', '--wait', '10')).toContain('resources/updated');
  });

test('a call just after a save meets the new code, and a crash comes back as its stack', async ({ board }) => {
  const { on, edit, said } = board;
  await board.start('--watch', '*.mjs');
  for (const edition of ['edit1', 'edit2', 'edit3']) {
    edit("'first'", `'${edition}'`);
    expect(await said('call', 'edition')).toBe(edition);
  }
  edit('let lastId = 0;', 'throw new Error("planted");');
  expect(await on('call', 'edition')).toMatchObject({
    status: 3,
    stderr: expect.stringMatching(/Error: planted\n.*server\.mjs:\d+/),
  });
  edit("tool('edition'", "tool('version'");
  expect((await on('call', 'version')).stderr).toMatch(
    /^Restarted, since server\.mjs changed\.\n {2}tool edition: It is gone\.\n {2}tool version: It is new\.\nok/,
  );
  expect((await on('call', 'version')).stderr).toMatch(/^ok/);
});

test('Python meets an edit of the same size, made within the same second', async ({ sandbox, cli, board }) => {
  needs('Python', spawnSync('python3', ['-V']).status === 0);
  const save = (edition) => fs.utimesSync(sandbox.write('project/edition.py', `NAME = "${edition}"`), 1e9, 1e9);
  const launching = `import edition, os; os.environ["BOARD_TOKEN"] = edition.NAME; os.execvp("node", ["node", "server.mjs"])`;
  save('one');
  await cli(['start', 'notes', '--watch', '*.py', '--', 'python3', '-c', launching], { PYTHONDONTWRITEBYTECODE: '' });
  expect(fs.readdirSync(path.join(sandbox.project, '__pycache__'))).toHaveLength(1);
  save('two');
  expect(await board.said('call', 'whoami')).toMatch(/ two$/);
});

test('a server that crashes at its first start is kept only if it is watched', async ({ board, sandbox }) => {
  board.edit('let lastId = 0;', 'throw new Error("planted");');
  expect(await board.start()).toMatchObject({ status: 3, stderr: expect.stringContaining('Error: planted') });
  expect(keepersOf(sandbox)).toEqual([]);
  expect((await board.start('--watch', '*.mjs')).status).toBe(3);
  board.edit();
  expect(await board.said('call', 'edition')).toBe('first');
});

test('a server that died between two commands is started again, and that is said', async ({ board }) => {
  await board.start();
  const pid = Number.parseInt(await board.said('call', 'whoami'), 10);
  process.kill(pid, 'SIGKILL');
  expect(await board.said('traffic', '--wait', '10')).toContain('ended by SIGKILL');
  expect(await board.on('call', 'edition')).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('ended by SIGKILL. It was started again'),
  });
});

test('ten commands at once start one server, and each gets its own answer', async ({ board, sandbox }) => {
  const ten = (work) => Promise.all(Array.from({ length: 10 }, (_, index) => work(index + 1)));
  expect((await ten(() => board.start('--protocol', 'legacy'))).map(({ status }) => status)).toEqual(Array(10).fill(0));
  expect([keepersOf(sandbox).length, processesWith(board.file).length]).toEqual([1, 1]);
  expect(new Set(await ten((n) => board.said('call', 'add_note', '--arg', `title=${n}`))).size).toBe(10);
  const deleting = (id) => board.said('call', 'delete_note', '--arg', `id=${id}`, '--answer', `{"confirm":${id > 5}}`);
  expect(await ten(deleting)).toEqual([...Array(5).fill('Left alone.'), ...Array(5).fill('Deleted.')]);
});

test('two projects may use one name', async ({ board, sandbox, cli }) => {
  const other = writeBoard(sandbox, 'other');
  other.edit("'first'", "'other'");
  const there = (...args) =>
    spawnSync(process.execPath, [CLI, ...args], { cwd: path.dirname(other.file), env: sandbox.env, encoding: 'utf8' });
  await board.start();
  there('start', 'notes', ...other.target);
  expect([await board.said('call', 'edition'), there('call', 'edition', '--server=notes').stdout]).toEqual([
    'first',
    'other\n',
  ]);
  there('stop', 'notes');
  expect(JSON.parse((await cli(['servers', '--json'])).stdout).servers).toMatchObject([{ name: 'notes', kept: true }]);
  expect(await cli(['start', 'notes', ...other.target])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/kept already/),
  });
});

const ENDINGS = {
  stop: ({ cli }) => cli(['stop', 'notes']),
  idleness: ({ cli }) => cli(['start', 'notes', '--idle', '0.1']),
  SIGKILL: ({ keeper }) => process.kill(keeper.pid, 'SIGKILL'),
  'an upgrade': ({ installed }) => fs.cpSync(CLI, installed),
};

for (const [ending, end] of Object.entries(ENDINGS))
  test(`no process, socket or lock is left after ${ending}`, async ({ board, sandbox, cli }) => {
    const installed = path.join(sandbox.root, 'installed/cli.cjs');
    fs.cpSync(path.join(ROOT, 'out/main'), path.dirname(installed), { recursive: true });
    const options = { cwd: sandbox.project, env: sandbox.env };
    expect(spawnSync(process.execPath, [installed, 'start', 'notes', ...board.target], options).status).toBe(0);
    const [keeper] = keepersOf(sandbox);
    expect(fs.statSync(path.dirname(keeper.socket)).mode & 0o077).toBe(0);
    await end({ cli, keeper, installed });
    const left = () => [
      ...processesWith(sandbox.root),
      ...fs.readdirSync(sandbox.data, { recursive: true }).filter((file) => /^kept.|\.lock/.test(file)),
      ...[path.dirname(keeper.socket)].filter(fs.existsSync),
    ];
    await expect.poll(left).toEqual([]);
    expect(await board.on('traffic')).toMatchObject({ status: 2, stderr: expect.stringContaining('is not kept') });
  });

test('what a keeper left when the machine went down is cleared away', async ({ board, sandbox }) => {
  const record = { version: 1, name: 'notes', folder: sandbox.project, pid: process.pid, token: 'old' };
  sandbox.write('data/kept/old.json', { ...record, socket: path.join(sandbox.root, 'gone/kept.sock') });
  expect((await board.start()).status).toBe(0);
  expect(keepersOf(sandbox).map(({ token }) => token === 'old')).toEqual([false]);
});

test('a keeper heeds nobody who lacks its token', async ({ board, sandbox }) => {
  await board.start();
  const request = { t: 'q', i: '1', m: 'run', a: [['call', 'add_note', '--arg', 'title=x', '--server', 'notes'], {}] };
  const socket = connect(keepersOf(sandbox)[0].socket);
  socket.write(`${JSON.stringify(request)}\n`);
  expect(await socket.toArray()).toEqual([]);
  expect(await board.said('read', 'notes://all')).toBe('');
});

test('a long result is cut, and the rest comes without a second call', async ({ board, cli }) => {
  await board.start();
  const whole = JSON.parse(await board.said('call', 'long', '--json')).content[0].text;
  let [text, { stdout }] = ['', await board.on('call', 'long')];
  expect(stdout.length).toBeLessThan(6500);
  for (;;) {
    const cut = /\[Cut: .*mcp-workbench (more .*) \(.*\]\n$/.exec(stdout);
    text += stdout.slice(0, cut?.index);
    if (!cut) break;
    ({ stdout } = await cli(cut[1].split(' ')));
  }
  expect(text).toBe(whole);
  expect((await board.on('call', 'long', '--full')).stdout).toBe(whole);
});

test('a command that is interrupted, or runs out of time, calls its request off', async ({ board, sandbox }) => {
  await board.start();
  const hanging = spawn(process.execPath, [CLI, 'call', 'hang', '--server', 'notes'], {
    cwd: sandbox.project,
    env: sandbox.env,
  });
  expect(await board.said('traffic', '--wait', '20')).toBe('stderr: hanging');
  hanging.kill('SIGINT');
  expect(await board.said('traffic', '--wait', '20')).toBe('stderr: called off');
  expect(await board.on('call', 'hang', '--timeout', '0.5')).toMatchObject({
    status: 3,
    stderr: expect.stringMatching(/within 500 ms[\s\S]*hanging/),
  });
});

test('a save during a call, a glob that matches nothing and a wrong folder are each named', async ({
  board,
  sandbox,
}) => {
  expect((await board.start('--watch', 'src/**')).stderr).toContain('No file matches src/**');
  const hanging = board.on('call', 'hang');
  await board.on('traffic', '--wait', '20');
  const cwd = path.dirname(sandbox.write('project/src/new.js', ''));
  expect(await hanging).toMatchObject({ status: 3, stderr: expect.stringContaining('restarted before it answered') });
  const below = spawnSync(process.execPath, [CLI, 'list', 'tools', '--server', 'notes'], { cwd, env: sandbox.env });
  expect(String(below.stderr)).toContain(`notes is kept for ${sandbox.project}.`);
});

test('a question is put to the terminal of the command that caused it', async ({ board, sandbox }) => {
  await board.start();
  await board.on('call', 'add_note', '--arg', 'title=Milk');
  const terminal = inTerminal(['call', 'delete_note', '--arg', 'id=1', '--server', 'notes'], sandbox);
  for (const shown of ['Answer?', 'confirm (']) {
    await expect.poll(terminal.screen).toContain(shown);
    terminal.type('y');
  }
  await terminal.ended;
  expect(terminal.screen()).toContain('Deleted.');
});

test('--trust covers the definition that it found, and no later one', async ({ board, sandbox, cli }) => {
  const configure = (token) =>
    sandbox.write('project/.mcp.json', {
      mcpServers: {
        notes: { command: 'node', args: [board.file], env: { BOARD_TOKEN: token }, dev: { watch: '*.mjs' } },
      },
    });
  configure('one');
  expect(await cli(['start', 'notes'])).toMatchObject({ status: 2, stderr: expect.stringContaining('not trusted') });
  expect((await cli(['start', 'notes', '--trust'])).stdout).toContain('restarts on a save of *.mjs');
  board.edit("'first'", "'second'");
  expect(await board.said('call', 'edition')).toBe('second');
  expect((await board.on('list', 'tools', '--as', 'codex')).status).toBe(0);
  configure('two');
  expect(await board.on('call', 'whoami')).toMatchObject({ status: 2, stderr: expect.stringContaining('not trusted') });
  expect(await board.said('call', 'whoami', '--trust')).toMatch(/ two$/);
});

test("the window shows a kept server's runs as they happen, and no secret is stored", async ({
  board,
  sandbox,
  cli,
  launch,
}) => {
  const secret = 'hunter2-hunter2-hunter2';
  const workbench = await launch([sandbox.project]);
  await cli(['start', 'notes', '--watch', '*.mjs', ...board.target], { BOARD_TOKEN: secret });
  expect(await board.said('call', 'whoami')).toContain(secret);
  await board.on('call', 'add_note', '--arg', 'title=Seen live');
  await workbench.traffic.getByRole('searchbox').fill('Seen live');
  await workbench.traffic.getByRole('row').first().click();
  await workbench.button('Open Run').click();
  await expect(workbench.result).toContainText('id: 1');
  board.edit("'first'", "'second'");
  await expect(workbench.result.getByRole('status')).toContainText('was ok');
  await workbench.run();
  await workbench.button('Trust and start').click();
  await workbench.button('Allow once').click();
  await expect(workbench.result).toContainText('2 of 2');
  expect(sandbox.filesHolding(secret)).toEqual([]);
});
