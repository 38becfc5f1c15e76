import { expect, test } from 'vitest';
import { readInbound } from './inbound.ts';

const answer = '{"result":{"a":{"id":1,"result":2}},"jsonrpc":"2.0","id":1}';
const kinds = (text) => readInbound(text).map((piece) => (piece.message ? piece.text : `junk ${piece.text}`));

test.each(['working...', 'status: ', '{"level":30,"id":1}', '{ unfinished'])(
  'a message glued to %s is recovered',
  (junk) => {
    expect(kinds(junk + answer)).toEqual([`junk ${junk}`, answer]);
  },
);

test.each(['{"level":30,"method":"GET"}', '42', '[]', 'booting'])('%s is junk', (text) => {
  expect(kinds(text)).toEqual([`junk ${text}`]);
});

test('a batch and a message with extra fields are read', () => {
  expect(kinds(`[${answer},${answer}]`)).toEqual([answer, answer]);
  expect(readInbound('{"id":1,"result":{},"took":3}')[0].message.took).toBe(3);
});
