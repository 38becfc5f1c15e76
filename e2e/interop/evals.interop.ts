import { expect, target, test } from '../support/test.ts';
import { serveWithLlamaCpp, TOOL_MODEL } from './model-servers.ts';
import { against, noting } from './setup.ts';

/** Each with the tool's place in the server's list. None is a question that the chat template was tuned on. */
const QUESTIONS = [
  ['Is it raining in Oslo?', 0],
  ['What is inside locker C7?', 1],
  ['Where can I find the novel Emma?', 2],
  ['How do you say "apple" in French?', 3],
];

test('a model scores a well-described server above the same server, scrambled', async ({ sandbox, cli }) => {
  // A call is shorter than this, and an answer in words could take minutes.
  const { address, name, description, stop } = await serveWithLlamaCpp(TOOL_MODEL, { 'n-predict': 48 });
  against(description);

  async function score(...args: string[]) {
    const server = target('desk-server.mjs', ...args);
    const { tools } = JSON.parse((await cli(['list', 'tools', '--json', ...server])).stdout);
    const cases = QUESTIONS.map(([prompt, place]) => ({ prompt, calls: [{ tool: tools[place].name }] }));
    sandbox.write('project/desk.eval.json', { version: 1, server: 'desk', cases });
    // Decoding is greedy, so a second trial would repeat the first.
    const { stdout } = await cli([
      'eval',
      '--endpoint',
      address,
      '--model',
      name,
      '--trials',
      '1',
      '--json',
      ...server,
    ]);
    const report = JSON.parse(stdout);
    expect(report.runs).toMatchObject([{ status: 'finished', tokens: { input: expect.any(Number) } }]);
    return report.cases.filter(({ passed }) => passed).length;
  }

  try {
    const [described, scrambled] = [await score(), await score('scrambled')];
    noting(`the right tool in ${described} of ${QUESTIONS.length} cases, and scrambled in ${scrambled}`);
    expect(described).toBeGreaterThan(scrambled);
  } finally {
    await stop();
  }
});
