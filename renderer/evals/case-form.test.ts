import { expect, test } from 'vitest';
import { parseJson, stringifyJson } from '#shared/json.ts';
import { caseOf, formOf, obstacleIn } from './case-form.ts';

test.each([
  '{"prompt":"a","calls":[]}',
  '{"prompt":"a","forbid":["x"],"answerContains":"b"}',
  '{"history":[{"role":"user","text":"c"}],"prompt":"a","answerContains":["b"]}',
  '{"prompt":"a","calls":[{"tool":"x","arguments":{"n":12345678901234567890,"s":"42","t":"a\\nb","u":null,"v":"","w":" x","y":["true"],"z":"\\"q\\""}}]}',
])('a case comes back from its form as it was: %s', (text) => {
  const before = parseJson(text);
  expect(stringifyJson(caseOf(formOf(before), before))).toBe(text);
  expect(obstacleIn(formOf(before))).toBeUndefined();
});

test.each([
  [{ prompt: ' ', calls: [] }, 'Write the prompt.'],
  [{ prompt: 'a' }, 'Expect a call'],
  [{ prompt: 'a', calls: [{ tool: '' }] }, 'Name the tool'],
  [{ prompt: 'a', calls: [{ tool: 'x', arguments: { '': 1 } }] }, 'Name each argument'],
  [{ prompt: 'a', calls: [{ tool: 'x' }], forbid: ['x'] }, 'x is both'],
])('%j cannot be saved', (given, obstacle) => expect(obstacleIn(formOf(given))).toContain(obstacle));
