import { command, report, SCALES } from '../../bench/timings.ts';
import { entry, target, test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

for (const scale of SCALES) {
  test(`checks and saved calls, at ${scale} times`, async ({ sandbox }) => {
    sandbox.write('project/.vscode/mcp.json', { servers: { s0: entry('load-server.mjs') } });
    const node = (...args) => command(sandbox, args);
    await report(`check, ${500 * scale} tools`, () =>
      node('check', ...target('load-server.mjs', '--tools', String(500 * scale))),
    );
    for (let index = 0; index < 100 * scale; index++)
      sandbox.write(`project/mcp-calls/${index}.call.json`, {
        version: 1,
        server: 's0',
        steps: [{ tool: 'echo', arguments: { message: 'hi' } }],
      });
    await report(`test, ${100 * scale} saved calls`, () => node('test', '--trust'));
  });
}
