import { spawnSync } from 'node:child_process';
import { timed } from '../../bench/measure.ts';
import { command, report, reporterFor, SCALES } from '../../bench/timings.ts';
import { CLI, target, test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

for (const scale of SCALES) {
  const tools = 500 * scale;
  const skills = 200 * scale;
  const loadServer = target('load-server.mjs', '--tools', String(tools));
  const skillsServer = (sandbox) =>
    target('skills-server.mjs', sandbox.write('skills.json', { only: [], many: skills }));

  test(`checks on the command line, at ${scale} times`, async ({ sandbox }) => {
    await report(`check, ${tools} tools`, () => command(sandbox, ['check', ...loadServer]));
    await report(
      `check --for all, ${tools} tools`,
      () => command(sandbox, ['check', '--for', 'all', ...loadServer]),
      1,
    );
    const { stdout } = spawnSync(process.execPath, [CLI, 'snapshot', ...loadServer], {
      env: sandbox.env,
      maxBuffer: 2 ** 29,
    });
    const contract = sandbox.write('contract.json', String(stdout).replaceAll('"maximum": 500', '"maximum": 400'));
    await report(
      `check --against, ${tools} tools, of which many changed`,
      () => command(sandbox, ['check', '--against', contract, ...loadServer]),
      1,
    );
    await report(`check, ${skills} skills`, () => command(sandbox, ['check', ...skillsServer(sandbox)]), 1);
    await report(
      `show, one of ${skills} skills`,
      () => command(sandbox, ['show', 'skill-7', ...skillsServer(sandbox)]),
      1,
    );
  });

  test(`checks in the window, at ${scale} times`, async ({ launch, sandbox }) => {
    for (const [what, server] of [
      [`${tools} tools`, loadServer],
      [`${skills} skills`, skillsServer(sandbox)],
    ]) {
      const workbench = await launch(server, { MCP_WORKBENCH_HOME: `${sandbox.data} ${what}` });
      const inWindow = await reporterFor(workbench);
      const ask = (name: string, input = {}) =>
        workbench.page.evaluate(
          ([request, given]) => window.ask(request, { serverId: window.serverIds[0], ...given }),
          [name, input],
        );
      const reportAnew = async () => {
        await ask('servers.restart');
        return timed(() => ask('checks.report'));
      };
      await inWindow(`Report on ${what}`, reportAnew);
      if (server !== loadServer)
        await inWindow(`Open one of ${what}`, (count) =>
          timed(() => ask('skills.open', { key: `skill://skill-${count}/SKILL.md` })),
        );
      await workbench.app.close();
    }
  });
}
