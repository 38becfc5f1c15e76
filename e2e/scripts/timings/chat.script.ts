import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { measure, painted, timed } from '../../bench/measure.ts';
import { reporterFor, reportStored, SCALES, shows } from '../../bench/timings.ts';
import { target, test } from '../../support/test.ts';

test.describe.configure({ timeout: 300_000 });

const TOKENS_AT_A_TIME = 25;

const section = (number: number) =>
  `## Step ${number}\n\nThe **server** lists its tools, and \`call_${number}\` returns the rows that match. ` +
  `See [the guide](https://example.com/${number}) before you change the filter, since it applies to every page.\n\n` +
  `- Open the folder\n- Run the call again\n\n\`\`\`js\nconst rows = await list({ page: ${number} });\n\`\`\`\n\n`;

/** Streams a token in each event, as real models do. It is asked "write SECTIONS MARK" or "call TOOL ARGUMENTS". */
async function startModel() {
  const server = createServer(async (request, response) => {
    const { messages, tools = [] } = await json(request);
    const send = (delta, finish_reason = null) =>
      response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
    const last = messages.at(-1);
    const [verb, what, rest] = last.role === 'user' ? last.content.split(' ') : ['write', 1, 'Called.'];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    if (verb === 'call') {
      const { name } = tools.find((tool) => tool.function.name.endsWith(`_${what}`)).function;
      const call = { index: 0, id: `call_${messages.length}`, function: { name, arguments: rest } };
      send({ tool_calls: [call] });
    } else {
      const text = `${Array.from({ length: Number(what) }, (_, number) => section(number)).join('')}End of ${rest}`;
      for (const [index, content] of text.match(/.{1,4}/gs).entries()) {
        send({ content });
        if (Number(what) > 1 && index % TOKENS_AT_A_TIME === 0) await sleep(5);
      }
    }
    send({}, verb === 'call' ? 'tool_calls' : 'stop');
    response.end('data: [DONE]\n\n');
  }).listen(0, '127.0.0.1');
  await once(server.unref(), 'listening');
  return `http://127.0.0.1:${server.address().port}/v1`;
}

async function openChat(launch, tools: number) {
  const workbench = await launch(target('load-server.mjs', '--tools', String(tools)));
  const { page } = workbench;
  const inWindow = await reporterFor(workbench);
  const endpoint = { name: 'Local', api: 'openai', provider: 'compatible', key: '', models: ['tiny'] };
  await page.evaluate((given) => window.ask('models.add', given), { ...endpoint, baseUrl: await startModel() });
  await workbench.open('echo');
  await workbench.openChat();
  /** Sends each text, and waits for the end of its turn. */
  const say = (...texts: string[]) =>
    timed(() =>
      page.evaluate(async (texts) => {
        let turnEnded = () => {};
        window.workbench.onEvent(({ patch }) => patch?.chat?.isBusy === false && turnEnded());
        for (const text of texts)
          await Promise.all([new Promise((resolve) => (turnEnded = resolve)), window.ask('chat.send', { text })]);
      }, texts),
    );
  await say('write 1 first');
  return { workbench, inWindow, say };
}

for (const scale of SCALES) {
  test(`a long chat, at ${scale} times`, async ({ launch, sandbox }) => {
    const { workbench, inWindow, say } = await openChat(launch, 10);
    const { page } = workbench;
    const sections = 20 * scale;
    await inWindow(
      `A streamed answer of ${sections * section(10).length} characters`,
      () => say(`write ${sections} long`),
      1,
    );
    await workbench.button('New conversation').click();
    const turns = Array.from({ length: 20 * scale }, (_, turn) => `call big_json {"rows":${20 + (turn % 7)}}`);
    await inWindow(`${turns.length} turns with a call each`, () => say(...turns), 1);
    await inWindow('  one more', () => say(turns[0]));
    await workbench.button('New conversation').click();
    await workbench.button('Conversations').click();
    await page.getByRole('option', { name: /^call big_json/ }).waitFor();
    await inWindow('  open that conversation', () => measure(page, 'Enter', shows('[role=log]', 'Called.')), 1);
    await reportStored(workbench, sandbox);
  });

  test(`a large result in chat, at ${scale} times`, async ({ launch }) => {
    const { inWindow, say } = await openChat(launch, 10);
    await inWindow(`A turn whose tool returns ${scale} MB`, () => say(`call big_text {"megabytes":${scale}}`), 1);
    await inWindow('  the next turn', () => say('write 1 next'));
  });

  test(`chat with many tools, at ${scale} times`, async ({ launch }) => {
    const { workbench, inWindow, say } = await openChat(launch, 200 * scale);
    const { page } = workbench;
    await inWindow(`A turn with ${200 * scale} tools`, () => say('call echo {"message":"hi"}'));
    const picker = page.getByRole('button', { name: /^Pick tools/ });
    await inWindow('  open the tool picker', () => measure(page, picker, shows('.picker', 'big_json')), 1);
    await workbench.button('Done').click();
    await inWindow(
      '  what the model sees',
      () =>
        timed(async () => {
          await workbench.button('What the model sees').click();
          await painted(page, shows('#work-area', 'An estimated'));
        }),
      1,
    );
  });
}
