import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { evalSchema } from '#shared/evals/format.ts';
import { examplesOf, shellIn, textOf } from './support/manual.ts';
import { readRequest } from './support/model-choices.ts';
import { MODEL_KEY } from './support/model-endpoint.ts';
import { CLI, entry, expect, target, test } from './support/test.ts';

const KEY = { MCP_WORKBENCH_MODEL_KEY: MODEL_KEY };
const JOKE = { prompt: 'Tell me a joke.', calls: [] };
const save = (sandbox, name, cases, more = {}) =>
  sandbox.write(`project/${name}.eval.json`, { version: 1, server: 'notes', cases, ...more });
const define = (sandbox, env = {}) =>
  sandbox.write('project/.mcp.json', { mcpServers: { notes: entry('agenda-server.mjs', { env }) } });
const asking = (model) => ['eval', '--endpoint', model.addressOf('openai-compatible'), '--model', 'tiny-fast'];

test('the manual goes from a chat turn to a failing run, and to a passing one', async ({ sandbox, model, launch }) => {
  const [file, local, failing, inCi, ...passing] = examplesOf('docs/evals.md').map(({ text }) =>
    text.replace('http://localhost:11434/v1', model.addressOf('openai-compatible')).replace('qwen3', 'tiny-fast'),
  );
  model.willDecide((body) => {
    const { prompt, results, descriptionOf, call } = readRequest(body);
    if (results.length > 0 || !prompt.includes('due')) return { text: 'There you are.' };
    return descriptionOf('list_notes').includes('due') ? call('list_notes', { due: 'today' }) : call('search_notes');
  });
  define(sandbox);
  const workbench = await launch(['.']);
  await workbench.trustAndStart('notes');
  await workbench.expectState('notes', 'connected');
  await model.addTo(workbench);
  model.willAnswer({ calls: [['mcp_notes_list_notes', '{"due":"today"}']] });
  await workbench.say('What is due today?');
  await expect(workbench.chat).toContainText('There you are.');
  await workbench.button('Save as an Eval Case…').click();
  await workbench.button('Save', workbench.dialog).click();
  await expect(workbench.main.getByRole('rowheader')).toHaveText('What is due today?');
  const saved = 'project/mcp-calls/notes.eval.json';
  expect(JSON.parse(sandbox.read(saved)).cases).toEqual(JSON.parse(file.replace(/^\/\/.*/, '')).cases.slice(0, 1));
  sandbox.write(saved, file);
  const { run } = shellIn(sandbox);
  await expect(run(local)).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining(failing),
    stderr: '10 trials: at least 10 requests, and at most 25.\n',
  });

  const ci = () => run(`MCP_WORKBENCH_HOME=../ci MCP_WORKBENCH_MODEL_KEY=${MODEL_KEY} ${inCi}`);
  await expect(ci()).rejects.toMatchObject({ code: 1 });
  expect(sandbox.read('project/evals.xml')).toContain('tests="2" failures="1" errors="0"');
  define(sandbox, { AGENDA_LIST: 'Lists notes, or those that are due on one day.' });
  const printed = await ci();
  for (const part of passing.slice(0, 2)) expect(printed).toContain(part);
  expect(sandbox.read('project/evals.xml')).toContain('tests="2" failures="0"');
  expect(JSON.parse(textOf('docs/eval.schema.json'))).toEqual(JSON.parse(evalSchema()));
});

test('a malformed file and an invalid case are named, and the rest run', async ({ sandbox, model, cli }) => {
  let asked = 0;
  model.willDecide((body) => (++asked % 2 ? { text: 'Ha.' } : readRequest(body).call('delete_note')));
  sandbox.write('project/a.eval.json', '{\n  "version": 1,\n  "server": "notes"\n  "cases": []\n}');
  save(sandbox, 'b', [JOKE, { prompt: 'Add', calls: [{ tool: 'add_notes' }] }], { passRate: 0.5 });
  const log = sandbox.write('calls.log', '');
  const args = [...asking(model), '--trials', '4', '--json', '--junit', 'r.xml', ...target('agenda-server.mjs')];
  const { status, stdout, stderr } = await cli(args, { ...KEY, AGENDA_LOG: log });
  expect([status, asked, sandbox.read(log)]).toEqual([1, 4, '']);
  expect(stderr).toMatch(/a\.eval\.json:4:3.*\n.*b\.eval\.json, case 2: .*Did you mean add_note\?\n4 trials/);
  expect(JSON.parse(stdout)).toMatchObject({
    passed: false,
    cases: [
      { prompt: JOKE.prompt, passed: 2, trials: 4, status: 'passed' },
      { prompt: 'Add', passed: 0, trials: 0, status: 'invalid' },
    ],
    problems: [{ file: 'a.eval.json', line: 4 }],
  });
  expect(sandbox.read('project/r.xml')).toContain('tests="3" failures="0" errors="2"');
});

test("the key stays out of servers and files, and a project cannot reach the user's servers", async ({
  sandbox,
  model,
  cli,
}) => {
  model.willDecide((body) => {
    const { results, call } = readRequest(body);
    return results.length > 0 ? { text: results[0] } : call('search_notes', { query: 'secrets' });
  });
  sandbox.write('data/mcp.json', { servers: { notes: entry('agenda-server.mjs') } });
  save(sandbox, 'a', [{ prompt: `Is it ${MODEL_KEY}?`, answerContains: 'no key' }]);
  expect(await cli([...asking(model), '--trust'], KEY)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('one of your own servers'),
  });
  expect(model.requests).toEqual([]);
  const named = [...asking(model), '--trust', '--server', 'notes', '--trials', '1', '--verbose'];
  const { status, stdout, stderr } = await cli(named, KEY);
  expect([status, sandbox.filesHolding(MODEL_KEY)]).toEqual([0, []]);
  expect(stdout + stderr + model.requests).not.toContain(MODEL_KEY);
  expect(await cli(named, { OPENAI_API_KEY: MODEL_KEY })).toMatchObject({
    status: 3,
    stderr: expect.stringMatching(/refused the key.*\n.*MCP_WORKBENCH_MODEL_KEY/),
  });
  for (const args of [['eval'], asking(model).slice(0, 3)])
    expect(await cli(args, KEY)).toMatchObject({ status: 2, stderr: expect.stringContaining('--model NAME') });
});

test('an outage fails no case, and Ctrl+C keeps the finished trials', async ({ sandbox, model, cli }) => {
  define(sandbox);
  for (const name of ['a', 'b']) save(sandbox, name, [JOKE]);
  model.willDecide(() => ({ status: 503, retryAfter: '0' }));
  const args = [...asking(model), '--trust', '--junit', 'r.xml'];
  expect(await cli(args, KEY)).toMatchObject({ status: 3, stdout: expect.stringContaining('0 failed, 2 not run') });
  expect([model.requests.length, sandbox.read('project/r.xml')]).toEqual([
    4,
    expect.stringContaining('failures="0" errors="2"'),
  ]);

  model.willAnswer({ text: 'Ha.' });
  model.willDecide(() => ({ text: 'Hm', ending: 'never' }));
  const child = spawn(process.execPath, [CLI, ...args, '--json'], {
    cwd: sandbox.project,
    env: { ...sandbox.env, ...KEY },
  });
  const [printed, closed] = [child.stdout.toArray(), once(child, 'close')];
  await expect.poll(() => model.requests.length).toBe(9);
  child.kill('SIGINT');
  expect((await closed)[0]).toBe(130);
  expect(JSON.parse((await printed).join('')).cases).toMatchObject([{ status: 'unfinished', passed: 1, trials: 1 }]);
  expect(fs.readdirSync(`${sandbox.data}/evals`)).toHaveLength(1);
});
