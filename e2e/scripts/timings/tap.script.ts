import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { timed } from '../../bench/measure.ts';
import { report } from '../../bench/timings.ts';
import { fixture } from '../../support/processes.ts';
import { CLI, test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

test('tap', async ({ sandbox }) => {
  for (const [label, before] of [
    ['directly', []],
    ['through tap', [CLI, 'tap', '--', process.execPath]],
  ]) {
    const client = new Client({ name: 'timings', version: '1' });
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [...before, fixture('load-server.mjs')],
        env: sandbox.env,
      }),
    );
    for (const [size, runs] of [
      [10, 1000],
      [1e6, 20],
    ])
      await report(
        `echo of ${size} characters, ${label}`,
        () => timed(() => client.callTool({ name: 'echo', arguments: { message: 'x'.repeat(size) } })),
        runs,
      );
    await client.close();
  }
});
