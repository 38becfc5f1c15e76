import { expect, test } from 'vitest';
import { lineOfCall } from './console-lines.ts';

const said = (type, ...values) =>
  lineOfCall({ type, args: values.map((value) => (value?.type ? value : { type: typeof value, value })) }, 'session');

test.each([
  [['100% of %s', 'it', 2], '100% of it 2'],
  [['%d%% %f %s', '7px', '1.50'], '7% 1.5 %s'],
  [['%s alone'], '%s alone'],
  [['%cred', 'color: red'], 'red'],
  [[1, 'a', null, undefined], '1 a null undefined'],
])('console.log of %j', (values, text) => {
  expect(said('log', ...values).text).toBe(text);
});

test('a cut leaves no part of a word, which could be a secret that is no longer recognised', () => {
  const secret = 'Zk8qL2vXw9RtB4nYc7HdJ5mPa3GfUe6s';
  expect(said('log', `${'a '.repeat(4990)}${secret}`).text).not.toContain('Zk8q');
  const abridged = { name: 'token', type: 'string', value: `${secret.padEnd(50, 'a')}…${'b'.repeat(49)}` };
  const preview = { description: 'Object', properties: [abridged] };
  expect(said('log', { type: 'object', preview }).text).toBe('{token: "…"}');
});

test('an error that React caught while rendering is an exception, with its own stack', () => {
  const error = { type: 'object', subtype: 'error', description: 'Error: no\n    at Row (http://localhost/a.js:3:7)' };
  expect(said('error', '%o\n\n%s', error, 'The above error occurred in the <Row> component.')).toMatchObject({
    kind: 'exception',
    frames: [{ functionName: 'Row', url: 'http://localhost/a.js', lineNumber: 2, columnNumber: 6 }],
  });
  expect(said('error', error).kind).toBe('console');
});
