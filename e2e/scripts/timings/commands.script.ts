import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { timed } from '../../bench/measure.ts';
import { command, report, SCALES } from '../../bench/timings.ts';
import { CLI, target, test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

for (const scale of SCALES) {
  const server = target('load-server.mjs', '--tools', String(500 * scale));
  const calls = { echo: { message: 'hi' }, big_json: { rows: 5000 * scale }, flood: { count: 2000 * scale } };
  const work = [
    [`list, ${500 * scale} tools`, ['list', 'tools'], { name: 'list' }],
    ['show', ['show', 'echo'], { name: 'show', arguments: { name: 'echo' } }],
    ...Object.entries(calls).map(([tool, values]) => [
      `call ${tool} ${JSON.stringify(values)}`,
      ['call', tool, '--args', JSON.stringify(values)],
      { name: 'call', arguments: { tool, arguments: values } },
    ]),
  ];

  test(`commands, at ${scale} times`, async ({ sandbox }) => {
    for (const [label, args] of work) await report(label, () => command(sandbox, [...args, ...server]));
    await command(sandbox, ['start', 'load', ...server]);
    for (const [label, args] of work)
      await report(`${label}, kept`, () => command(sandbox, [...args, '--server', 'load']));
    await command(sandbox, ['stop', 'load']);

    const agent = new Client({ name: 'timings', version: '1' });
    const { env, project: cwd } = sandbox;
    await agent.connect(
      new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp', ...server], env, cwd }),
    );
    for (const [label, , call] of work) await report(`${label}, through mcp`, () => timed(() => agent.callTool(call)));
    await agent.close();
  });
}
