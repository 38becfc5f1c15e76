import path from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { timed } from '../../bench/measure.ts';
import { report, reporterFor, SCALES } from '../../bench/timings.ts';
import { fixture } from '../../support/processes.ts';
import { CLI, target, test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

test('tap', async ({ sandbox }) => {
  for (const [label, before] of [
    ['directly', []],
    ['through tap', [CLI, 'tap', '--', process.execPath]],
    ['through tap --watch', [CLI, 'tap', '--watch', 'src/**', '--', process.execPath]],
  ]) {
    const client = new Client({ name: 'timings', version: '1' });
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [...before, fixture('load-server.mjs')],
        env: sandbox.env,
        cwd: sandbox.project,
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
    for (const scale of SCALES) {
      const call = (name: string, values) => () => timed(() => client.callTool({ name, arguments: values }));
      await report(`${7000 * scale} rows, ${label}`, call('big_json', { rows: 7000 * scale }));
      await report(`${2000 * scale} notifications, ${label}`, call('flood', { count: 2000 * scale }));
    }
    await client.close();
  }
});

for (const scale of SCALES) {
  test(`sharing, at ${scale} times`, async ({ launch, sandbox }) => {
    const count = 20_000 * scale;
    const workbench = await launch(target('load-server.mjs'));
    const inWindow = await reporterFor(workbench);
    await workbench.open('echo');
    await workbench.page.evaluate((count) => window.call('flood', { count }), count);
    await workbench.answerFileDialog(path.join(sandbox.root, 'traffic.mcp.jsonl'));
    const asking = (name: string, input) => () =>
      timed(() =>
        workbench.page.evaluate(
          // A page of the traffic comes once the store has caught up.
          (request) => window.ask(...request).then(() => window.ask('traffic.page', { filter: {}, limit: 1 })),
          [name, input],
        ),
      );
    await asking('traffic.page', { filter: {}, limit: 1 })();
    await inWindow(`Export ${count} messages`, asking('traffic.export', { filter: {} }), 1);
    await inWindow(`Import ${count} messages`, asking('traffic.import', {}), 1);
  });
}
