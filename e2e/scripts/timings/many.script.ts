import { measure, painted, timed, when } from '../../bench/measure.ts';
import {
  launchUntil,
  pressRun,
  RESULT,
  report,
  reporterFor,
  reportStored,
  SCALES,
  shows,
} from '../../bench/timings.ts';
import { entry, target, test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

for (const scale of SCALES) {
  test(`many runs, at ${scale} times`, async ({ launch, sandbox }) => {
    const workbench = await launch(target('load-server.mjs'));
    const inWindow = await reporterFor(workbench);
    await workbench.open('echo');
    const runAll = async (count) => {
      for (let done = 0; done < count; done += 10)
        await Promise.all(Array.from({ length: 10 }, () => window.call('big_json', { rows: 144 })));
    };
    await inWindow(`${500 * scale} runs of 20 kB`, () => timed(() => workbench.page.evaluate(runAll, 500 * scale)), 1);
    await reportStored(workbench, sandbox);
  });

  test(`many things, at ${scale} times`, async ({ launch, sandbox }) => {
    const configure = (count) => {
      const servers = Array.from({ length: count }, (_, index) => [`s${index}`, entry('load-server.mjs')]);
      sandbox.write('project/.vscode/mcp.json', { servers: Object.fromEntries(servers) });
    };
    configure(200 * scale);
    await report(
      `Launch on a folder of ${200 * scale} servers`,
      launchUntil(launch, [sandbox.project], shows('[role=tree]', 's0')),
    );

    configure(3 * scale);
    let workbench = await launch([sandbox.project]);
    const inWindow = await reporterFor(workbench);
    await workbench.page.evaluate(() =>
      window.workbench.onEvent(({ patch }) => {
        for (const { id } of Object.values(patch?.questions ?? {}).filter(Boolean))
          window.workbench.request('questions.answer', { id, answer: { trusted: true } });
      }),
    );
    await inWindow(
      `Start ${3 * scale} servers at once`,
      () =>
        timed(() =>
          workbench.page.evaluate(() =>
            Promise.all(window.serverIds.map((serverId) => window.ask('servers.restart', { serverId }))),
          ),
        ),
      1,
    );
    await workbench.row('echo').first().click();
    await inWindow(
      `Run echo beside ${3 * scale} live servers`,
      async (count) => {
        await workbench.field('message').fill(`live-${count}`);
        return pressRun(workbench, shows(RESULT, `live-${count}`));
      },
      7,
    );
    await workbench.page.evaluate(async (count) => {
      for (let done = 0; done < count; done += 50)
        await Promise.all(Array.from({ length: 50 }, () => window.call('echo', { message: 'earlier' })));
    }, 500 * scale);
    await inWindow(
      `Run echo after ${500 * scale} runs`,
      async (count) => {
        await workbench.field('message').fill(`later-${count}`);
        return pressRun(workbench, shows(RESULT, `later-${count}`));
      },
      7,
    );

    await workbench.page.evaluate((count) => window.call('flood', { count }), 100_000 * scale);
    await inWindow(`Search ${100_000 * scale} messages`, async (count) => {
      await workbench.traffic.getByRole('searchbox').fill(`message 7777${count} o`);
      await painted(workbench.page, shows('.panel-tools', '1 line'));
      return measure(workbench.page, 'x', shows('.panel-tools', '0 lines'));
    });
    await workbench.page.evaluate(async (count) => {
      for (let sent = 0; sent < count; sent += 2) {
        await window.ask('chat.send', { text: `Question ${sent}` });
        await window.ask('chat.answer', { text: `**Answer** ${sent}` });
      }
    }, 100 * scale);
    await workbench.openChat();
    await workbench.message.fill('One more');
    await inWindow(
      `Send in a chat of ${100 * scale} messages`,
      () => measure(workbench.page, 'Enter', shows('[role=log]', 'One more')),
      1,
    );
    await workbench.app.close();
    await report(
      'Launch with all that stored',
      launchUntil(launch, [sandbox.project], shows('[role=log]', 'One more')),
    );

    const properties = Object.fromEntries(
      Array.from({ length: 50 * scale }, (_, index) => [`field${index}`, { type: 'string' }]),
    );
    const tools = [
      { name: 'form', inputSchema: { type: 'object', properties } },
      { name: 'other', inputSchema: { type: 'object' } },
    ];
    workbench = await launch(target('described-server.mjs', sandbox.write('form.json', { tools })), {
      MCP_WORKBENCH_HOME: `${sandbox.data}2`,
    });
    await report(`Open a form of ${50 * scale} fields`, async () => {
      await workbench.row('other').click();
      return measure(workbench.page, workbench.row('form'), shows('#work-area', 'field9'));
    });
    await report(`A keystroke in it`, async (count) => {
      await workbench.field('field1').focus();
      return measure(
        workbench.page,
        'a',
        when((length) => document.activeElement.value.length === length, count + 1),
      );
    });
  });
}
