import fs from 'node:fs';
import path from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { parse } from 'yaml';
import { writeBoard } from './support/board.ts';
import { examplesOf, expectAsShown, shellIn } from './support/manual.ts';
import { processesWith } from './support/processes.ts';
import { test as base, CLI, entry, expect } from './support/test.ts';

const test = base.extend({
  /** Connects to `mcp` as an agent's host would. */
  async agent({ sandbox }, use) {
    const client = new Client({ name: 'an agent', version: '1' });
    await use(async (args = [], env = {}) => {
      const options = { command: process.execPath, cwd: sandbox.project, env: { ...sandbox.env, ...env } };
      await client.connect(new StdioClientTransport({ ...options, args: [CLI, 'mcp', ...args] }));
      const call = async (name, values = {}) => {
        const { content, isError = false } = await client.callTool({ name, arguments: values });
        return { text: content[0].text, isError };
      };
      return { client, call };
    });
    await client.close();
  },
});

test("the skill's commands run as written", async ({ sandbox, cli }) => {
  writeBoard(sandbox);
  const { stdout: skill } = await cli(['skill']);
  await cli(['skill', '--install']);
  for (const folder of ['.agents', '.claude'])
    expect(sandbox.read(`project/${folder}/skills/mcp-workbench/SKILL.md`)).toBe(skill);
  expect(parse(skill.split('---')[1])).toEqual({
    name: 'mcp-workbench',
    description: expect.stringMatching(/^.{1,1024}$/),
  });
  const script = [...skill.matchAll(/^```sh\n([\s\S]*?)^```/gm)].map(([, lines]) => lines).join('');
  const printed = await shellIn(sandbox)
    .run(script)
    .finally(() => cli(['stop', 'notes']));
  expect(printed).toMatch(/resources\/updated[\s\S]*Deleted\.[\s\S]*1 passed[\s\S]*0 errors[\s\S]*1 passed/);

  const board = sandbox.read('project/server.mjs');
  const BUGS = [
    ['await server.server.sendResourceUpdated', 'void', 'resources/updated'],
    [
      'JSON.stringify({ id })), structuredContent: { id }',
      "'{}'), structuredContent: { id: null }",
      'id is there, and not null',
    ],
  ];
  for (const [right, wrong, told] of BUGS) {
    sandbox.write('project/server.mjs', board.replace(right, wrong));
    const tested = await cli(['test', '--', 'node', 'server.mjs']);
    expect(tested).toMatchObject({ status: 1, stdout: expect.stringContaining(told) });
  }
});

test("the manual's page goes as written", async ({ sandbox }) => {
  writeBoard(sandbox);
  sandbox.write('project/src/server.js', "import('../server.mjs');");
  const { run } = shellIn(sandbox);
  const [keeping, installing, { text: hostEntry }] = examplesOf('docs/agents.md');
  await expectAsShown(sandbox, keeping.text);
  expect(await run(installing.text)).toContain('SKILL.md');
  const { command, args } = JSON.parse(hostEntry);
  expect(await run(`mcp-workbench call list -- ${command} '${args.join("' '")}'`)).toContain('add_note');
});

test('an agent edits, calls, saves and tests through mcp', async ({ sandbox, agent }) => {
  const [board, secret] = [writeBoard(sandbox), 'hunter2-hunter2-hunter2'];
  const { client, call } = await agent(['--watch', '*.mjs', ...board.target], { BOARD_TOKEN: secret });
  expect((await call('list')).text).toMatch(/^add_note/);
  expect(JSON.parse((await call('show', { name: 'add_note' })).text).inputSchema.required).toEqual(['title']);
  await call('subscribe', { uri: 'notes://all' });
  await call('call', { tool: 'add_note', arguments: { title: 'Old' } });
  await call('call', { tool: 'add_note', arguments: { title: 'Milk' }, save: 'flow' });
  expect((await call('traffic', { wait: 10 })).text).toContain('resources/updated');
  const deleting = { tool: 'delete_note', arguments: { id: 2 } };
  expect(await call('call', deleting)).toEqual({
    isError: true,
    text: expect.stringMatching(/Delete Milk\?.*"answers"/),
  });
  expect((await call('call', { ...deleting, answers: [{ confirm: true }], save: 'flow' })).text).toMatch(/Deleted\.$/);
  expect(await call('test')).toEqual({ isError: false, text: expect.stringContaining('1 passed') });
  expect((await call('read', { uri: 'notes://all' })).text).toMatch(/Old$/);
  expect((await call('call', { tool: 'whoami' })).text).toMatch(/\d ••••••$/);
  const cut = /"more" with (.*)\]$/.exec((await call('call', { tool: 'long' })).text)[1];
  expect((await call('more', JSON.parse(cut))).text).toMatch(/^line \d+\n/);

  board.edit("'first'", "'second'");
  expect((await call('call', { tool: 'edition' })).text).toMatch(/^Restarted[\s\S]*second$/);
  await client.close();
  await expect.poll(() => processesWith(board.file)).toEqual([]);
});

test('no tool of mcp starts a command or grants a consent', async ({ sandbox, agent, cli }) => {
  const board = writeBoard(sandbox);
  const marker = path.join(sandbox.project, 'started');
  const touching = { command: 'touch', args: [marker] };
  sandbox.write('project/.mcp.json', { mcpServers: { mine: entry('notes-server.mjs'), theirs: touching } });
  sandbox.write('project/mcp-calls/a.call.json', { version: 1, server: 'theirs', steps: [{ tool: 'a' }] });
  const { call } = await agent(['--server', 'mine', '--trust']);
  expect((await call('call', { tool: 'count' })).text).toMatch(/0$/);
  const ATTEMPTS = [
    ['list', { server: 'theirs' }, 'not trusted'],
    ['restart', { server: 'theirs' }, 'not trusted'],
    ['test', { server: 'theirs' }, 'not trusted'],
    ['list', { server: 'theirs', trust: true }, 'has no "trust"'],
    ['test', { server: 'theirs', paths: ['--trust'] }, 'dash'],
    ['test', { paths: ['--', 'touch', 'started'] }, 'dash'],
    ['test', { paths: ['..'] }, 'not in the project'],
  ];
  for (const [tool, values, refusal] of ATTEMPTS)
    expect(await call(tool, values)).toEqual({ isError: true, text: expect.stringContaining(refusal) });
  expect(fs.existsSync(marker)).toBe(false);

  await cli(['start', 'notes', ...board.target]);
  await cli(['call', 'add_note', '--arg', 'title=From the shell', '--server', 'notes']);
  expect((await call('read', { uri: 'notes://all', server: 'notes' })).text).toMatch(/From the shell$/);
  await cli(['stop', 'notes']);
});

test('no host loses a tool of mcp', async ({ cli }) => {
  const { stdout } = await cli(['check', '--for', 'all', '--json', '--', process.execPath, CLI, 'mcp']);
  const codes = JSON.parse(stdout).problems.flatMap(({ level, code }) => (level === 'info' ? [] : code));
  expect(codes.filter((code) => !code.startsWith('changed-'))).toEqual([]);
});
