import { expect, test } from 'vitest';
import { EMPTY_LOG, withLine } from './console.ts';

const line = (level, text, more = {}) => ({ kind: 'console', level, text, ...more });

test('the counts hold past what is kept, an error outlasts chatter, and a reload begins anew', () => {
  const chatter = Array.from({ length: 600 }, (_, index) => line('warning', `line ${index}`));
  const log = [line('error', 'cause'), line('error', 'cause'), ...chatter].reduce(withLine, EMPTY_LOG);
  expect(log).toMatchObject({ errors: 2, warnings: 600, dropped: 101 });
  expect(log.lines[0]).toMatchObject({ text: 'cause', times: 2 });
  expect(withLine(log, line('debug', 'again', { clears: true }))).toMatchObject({ errors: 0, lines: [{ times: 1 }] });
});
