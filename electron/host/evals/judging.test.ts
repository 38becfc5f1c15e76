import { expect, test } from 'vitest';
import { EVALS } from './files.ts';
import { isDecided, judge } from './judging.ts';

const made = (tool, values = {}) => ({ tool, arguments: JSON.stringify(values) });
const reasons = (calls, ...choices) => judge({ prompt: 'p', calls }, choices, '').reasons;

test('arguments match in part at any depth, and by type', () => {
  const calls = [{ tool: 'a', arguments: { where: { city: 'Oslo' }, items: [{ id: 1 }] } }];
  const where = { city: 'Oslo', zip: 1 };
  expect(reasons(calls, made('a', { where, items: [{ id: 1, count: 2 }], more: true }))).toEqual([]);
  for (const items of [[{ id: '1' }], [{ id: 1 }, { id: 2 }], undefined])
    expect(reasons(calls, made('a', { where, items }))[0]).toMatch(/^It called a with/);
});

test('each expected call needs one of its own, in any order', () => {
  const calls = [{ tool: 'a' }, { tool: 'a', arguments: { n: 1 } }];
  expect(reasons(calls, made('a', { n: 1 }), made('b'), made('a', { n: 2 }))).toEqual([]);
  expect(reasons(calls, made('a', { n: 1 }))).toEqual(['It did not also call a with {"n":1}.']);
  expect(reasons([{ tool: 'a' }], { ...made('a'), refusal: 'No.' })).toEqual(['Its call of a was refused. No.']);
});

test('a verdict waits for the answer where a forbidden call or the text could still change it', () => {
  const [evalCase, choices] = [{ prompt: 'p', calls: [{ tool: 'a' }] }, [made('a')]];
  const more = [{}, { forbid: ['b'] }, { answerContains: 'x' }, { calls: [] }];
  expect(more.map((fields) => isDecided({ ...evalCase, ...fields }, choices))).toEqual([true, false, false, true]);
  expect(judge({ ...evalCase, answerContains: ['CAFE\u0301', 'eggs'] }, choices, 'Café.').reasons).toEqual([
    'Its answer lacks "eggs".',
  ]);
  expect(judge({ ...evalCase, answerContains: 'x' }, choices).reasons).toHaveLength(1);
  expect(judge({ ...evalCase, forbid: ['b', 'c'] }, [made('b'), made('c')], '').confusions).toEqual([
    { expected: 'a', chosen: 'b' },
    { chosen: 'c' },
  ]);
});

test.each([
  ['{"prompt": "p"}', 'cases/0 needs "calls", "forbid" or "answerContains".'],
  ['{"prompt": " ", "calls": []}', 'cases/0/prompt must not be empty.'],
  ['{"prompt": "p", "calls": [], "allow": ["a"]}', 'cases/0/allow is not a known field.'],
  ['{"prompt": "p", "calls": [{"tool": "a"}], "forbid": ["a"]}', 'cases/0/forbid/0 is also in "calls".'],
  ['{"prompt": "p", "calls": [{"name": "a"}]}', 'cases/0/calls/0/tool is missing.'],
  [
    '{"prompt": "p", "history": [{"role": "User", "text": "t"}]}',
    'cases/0/history/0/role must be "user" or "assistant".',
  ],
])('%s is named with its line', (written, message) => {
  const { problem } = EVALS.parse(`{"version": 1, "server": "s", "cases": [\n\n${written}]}`);
  expect(problem).toMatchObject({ line: 3, message });
});
