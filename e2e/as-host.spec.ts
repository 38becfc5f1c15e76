import { HOST_NAMES } from '#shared/hosts.ts';
import { HOSTS } from '../electron/host/hosts/hosts.ts';
import { expect, target, test } from './support/test.ts';

const server = target('portable-server.mjs');
const parsed = async (running) => JSON.parse((await running).stdout);

test('list --as gives the tools under their names in that host, and those that it loses', async ({ cli }) => {
  expect(await parsed(cli(['list', 'tools', '--as', 'gemini-cli', '--json', ...server]))).toMatchObject({
    tools: [{ name: 'mcp_portable_client', from: 'client', inputSchema: { type: 'object' } }, { from: 'both' }],
    lost: [{ from: 'last_page', reason: 'it reads only the first page' }],
    basis: { how: 'measured' },
  });
  expect(await cli(['list', 'tools', '--as', 'Cursor', ...server])).toMatchObject({
    stdout: expect.stringMatching(/^Cursor gets all 3 tools\.\n/),
    stderr: expect.stringContaining('(documented'),
  });
});

for (const host of HOST_NAMES) {
  test(`call --as ${host} connects with its handshake`, async ({ cli }) => {
    const { content } = await parsed(cli(['call', 'client', '--as', host, '--json', ...server]));
    const { clientInfo, protocolVersion, capabilities } = HOSTS[host].handshake;
    const said = /\{.*\}/s.exec(content.map(({ text }) => text).join(''))[0];
    expect(JSON.parse(said)).toEqual({ clientInfo, protocolVersion, capabilities });
  });
}

test('call --as prints what the model gets, says what was lost, and does not call a lost tool', async ({ cli }) => {
  const calling = (tool, host) => cli(['call', tool, '--as', host, ...server]);
  expect(await calling('both', 'claude-code')).toMatchObject({
    status: 0,
    stdout: '{"only":"in the structure"}\n',
    stderr: expect.stringContaining('in place of the text'),
  });
  expect((await calling('portable_both', 'opencode')).stdout).toBe('Only in the text\n');
  expect(await calling('last_page', 'gemini-cli')).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining('never gets last_page: it reads only the first page'),
  });
});

test('a lost tool is a warning unasked, and an error for a host that matters', async ({ cli, sandbox }) => {
  const checking = async (...more) => {
    const { status, stdout } = await cli(['check', '--json', ...more, ...server]);
    const lost = JSON.parse(stdout).problems.filter(({ code }) => code === 'lost-tool');
    return [status, ...lost.map(({ level, host, tools }) => `${level} ${host} ${tools}`)];
  };
  expect(await checking()).toEqual([0, 'warning gemini-cli last_page']);
  expect(await checking('--for', 'all')).toEqual([1, 'error gemini-cli last_page']);
  sandbox.write('project/mcp-workbench.json', '\ufeff// Ours\r\n{ "hosts": ["Codex", "claude-code"], }');
  expect([await checking(), await checking('--for', 'all')]).toEqual([[0], [0]]);
  sandbox.write('project/mcp-workbench.json', { hosts: ['gemini'] });
  expect(await cli(['check', ...server])).toMatchObject({ status: 2, stderr: expect.stringContaining('gemini-cli') });
});

test('a server that takes only 2026-07-28 is lost to a host that does not ask for it', async ({ cli }) => {
  for (const hosts of ['codex,opencode', 'opencode'])
    expect(await cli(['check', '--for', hosts, ...target('modern-server.mjs')])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('OpenCode gets no tools'),
    });
});

test("a directory's checklist fails what it can, and leaves the rest to a person", async ({ cli }) => {
  const { status, stdout } = await cli(['check', '--for', 'claude-directory', '--for', 'chatgpt-directory', ...server]);
  expect(status).toBe(1);
  expect(stdout).toMatch(/refuses a tool without a title.*"openWorldHint".*Only a person can judge.*\[ \] /s);
  expect(stdout).not.toContain('without "readOnlyHint"');
});

test('test --as all runs each file under each handshake', async ({ cli, sandbox }) => {
  const expectation = { assert: [{ path: '/content/0/text', contains: 'opencode' }] };
  sandbox.write('project/a.call.json', { version: 1, server: 'a', steps: [{ tool: 'client', expect: expectation }] });
  sandbox.write('project/mcp-workbench.json', { hosts: ['opencode', 'cursor'] });
  const { tests } = await parsed(cli(['test', '--as', 'all', '--json', ...server]));
  expect(tests.map(({ host, status }) => `${host} ${status}`)).toEqual(['opencode passed', 'cursor failed']);
});

for (const [line, message] of [
  ['list tools --as gemini', 'It takes claude-code, codex'],
  ['list tools --real', '--real goes with --as'],
  ['list tools --as cursor --real', 'Cursor has no program'],
  ['check --real', '--real goes with --for'],
  ['test --as all --update', 'one snapshot'],
]) {
  test(`${line} is refused`, async ({ cli }) => {
    const refused = await cli([...line.split(' '), ...server]);
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  });
}
