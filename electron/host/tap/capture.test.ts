import { expect, test } from 'vitest';
import { withRoundsJoined } from '../saved/saving.ts';
import { Secrets } from '../secrets/secrets.ts';
import { Capture } from './capture.ts';

const requestedSchema = { properties: { pin: { type: 'string', format: 'password' } } };
const question = { method: 'elicitation/create', params: { requestedSchema } };
const accept = (content) => ({ action: 'accept', content });
const call = (id, more = {}) => ['out', { id, method: 'tools/call', params: { name: 'ask', ...more } }];
const again = (id) => ['in', { id, result: { resultType: 'input_required', inputRequests: { q: question } } }];

test.each([
  [
    'requests',
    [
      call(3),
      ['in', { id: 'a', ...question }],
      ['out', { id: 'a', result: accept({ colour: 'teal' }) }],
      ['in', { id: 'b', ...question }],
      ['out', { id: 'b', result: accept({ pin: '4711' }) }],
    ],
  ],
  [
    'rounds',
    [
      call(1),
      again(1),
      call(2, { inputResponses: { q: accept({ colour: 'teal' }) } }),
      again(2),
      call(3, { inputResponses: { q: accept({ pin: '4711' }) } }),
    ],
  ],
])("a tapped call is saved with its host's answers to %s", (_, messages) => {
  const written = [];
  const recording = { isOpen: true, write: (line) => written.push(line) };
  const capture = new Capture({
    recording,
    secrets: new Secrets(),
    serverId: 's',
    serverName: 's',
    nextId: () => written.length,
  });
  for (const [direction, message] of [...messages, ['in', { id: 3, result: { content: [] } }]])
    capture.text(direction, JSON.stringify({ jsonrpc: '2.0', ...message }));
  const runs = written.flatMap(({ run, response }) => (run ? { run, message: JSON.parse(response) } : []));
  expect(withRoundsJoined(runs).map(({ run }) => JSON.parse(run.answers))).toEqual([
    [{ elicitation: accept({ colour: 'teal' }) }, { elicitation: accept({ pin: '••••••' }) }],
  ]);
});
