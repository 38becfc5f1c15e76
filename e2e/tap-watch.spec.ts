import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { processesWith } from './support/processes.ts';
import { CLI, expect, target, test } from './support/test.ts';

const BROKEN = 'throw new Error("a planted bug");';
const edition = (number: number, added = '') => `export const edition = ${number}, added = "${added}";`;

async function connected(sandbox, code: string, mode = 'legacy') {
  const save = (text: string) => sandbox.write('project/src/code.mjs', text);
  const file = save(code);
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, 'tap', '--watch', 'lib/**', '--watch', 'src/**', ...target('edited-server.mjs', file)],
    env: sandbox.env,
    cwd: sandbox.project,
    stderr: 'ignore',
  });
  const heard = { tools: [], updates: 0, errors: [] };
  const onChanged = (_, tools) => {
    heard.tools = tools.map(({ name }) => name);
  };
  const listChanged = { tools: { debounceMs: 0, onChanged } };
  const client = new Client({ name: 'a host', version: '1' }, { versionNegotiation: { mode }, listChanged });
  client.setNotificationHandler('notifications/resources/updated', () => void heard.updates++);
  client.onerror = (error) => heard.errors.push(error);
  await client.connect(transport);
  const call = async (name: string) => (await client.callTool({ name, arguments: {} })).content[0].text;
  return { client, call, save, heard, file, pid: transport.pid };
}

for (const era of ['legacy', 'modern'])
  test(`a ${era} host stays connected through saves and a crash, and meets the new code at once`, async ({
    sandbox,
  }) => {
    const { client, call, save, heard } = await connected(sandbox, edition(1), era === 'modern' ? 'auto' : era);
    expect(client.getProtocolEra()).toBe(era);
    if (era === 'modern') await client.listen({ resourceSubscriptions: ['edited://note'] });
    expect(await call('edition')).toBe('edition 1, call 1');
    save(edition(2));
    expect([await call('edition'), await call('edition')]).toEqual(['edition 2, call 1', 'edition 2, call 2']);
    // With no request to prompt it.
    save(edition(3, 'fresh'));
    await expect.poll(() => heard.tools).toContain('fresh');

    save(BROKEN);
    await expect(call('edition')).rejects.toThrow(/exited with code 1.*a planted bug.*code\.mjs:1/s);
    expect((await client.listTools(undefined, { cacheMode: 'bypass' })).tools.map(({ name }) => name)).toContain(
      'fresh',
    );
    save(edition(4));
    expect(await call('edition')).toBe('edition 4, call 1');
    const { updates } = heard;
    await call('touch');
    await expect.poll(() => heard.updates).toBe(updates + 1);
    expect(heard.errors).toEqual([]);
    await client.close();
  });

test('a host connects to a server whose first start crashes, and the window shows it all', async ({
  sandbox,
  launch,
}) => {
  const { client, call, save, heard } = await connected(sandbox, BROKEN, 'auto');
  expect((await client.listTools()).tools).toEqual([]);
  await expect(call('edition')).rejects.toThrow('a planted bug');
  save(edition(1));
  await expect.poll(() => heard.tools).toContain('edition');
  expect(await call('edition')).toBe('edition 1, call 1');
  expect((await client.listPrompts()).prompts).toEqual([]);
  await client.close();

  const workbench = await launch([sandbox.project]);
  for (const said of ['Error: a planted bug', 'src/code.mjs changed', 'edition 1, call 1']) {
    await workbench.traffic.getByRole('searchbox').fill(said);
    await expect(workbench.traffic.getByRole('row').first()).toBeVisible();
  }
});

test("each server's whole tree ends, at a restart and when tap is killed", async ({ sandbox }) => {
  const { call, save, file, pid } = await connected(sandbox, edition(1));
  await call('fork');
  expect(processesWith(`${file}-child-1`)).toHaveLength(1);
  save(edition(2));
  await call('fork');
  expect(processesWith(`${file}-child-`)).toEqual([expect.stringContaining('child-2')]);
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => processesWith(file)).toEqual([]);
});

test('--watch refuses what it cannot restart', async ({ cli }) => {
  const refusals = {
    'restarts a stdio server': ['src/**', '--url', 'http://127.0.0.1:1/mcp'],
    'needs a glob': ['!src/**', ...target('edited-server.mjs')],
    'was not found': ['src/**', '--', 'no-such-program'],
  };
  for (const [said, words] of Object.entries(refusals)) {
    const { status, stderr } = await cli(['tap', '--watch', ...words]);
    expect([status > 0, stderr]).toEqual([true, expect.stringContaining(said)]);
  }
});
