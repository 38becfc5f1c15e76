import fc from 'fast-check';
import { expect, test } from 'vitest';
import { putServer, setValue, updateValue } from './edit.ts';
import { parseJsonc } from './jsonc.ts';

const name = fc.constantFrom('a', 'b', 'c', 'd "e"');
const entry = fc.dictionary(
  name,
  fc.oneof(fc.string(), fc.array(fc.string(), { maxLength: 3 }), fc.dictionary(name, fc.string())),
);
const plain = (value) => JSON.parse(JSON.stringify(value));

test('an edit gives the new value, and keeps the comments and line ends of the rest', () => {
  fc.assert(
    fc.property(entry, entry, fc.constantFrom('\n', '\r\n'), fc.constantFrom('', ','), (before, after, end, comma) => {
      const properties = Object.entries(before).map(
        ([key, value]) => `    // about ${key}\n    ${JSON.stringify(key)}: ${JSON.stringify(value)}`,
      );
      const text =
        `{\n  // top\n  "x": {\n${properties.join(', // after\n')}${properties.length ? comma : ''}\n  } /* end */\n}`.replaceAll(
          '\n',
          end,
        );
      const edited = updateValue(text, ['x'], before, after);
      expect(plain(parseJsonc(edited))).toEqual(plain({ x: after }));
      for (const comment of ['// top', '/* end */', ...Object.keys(before).map((key) => `// about ${key}`)])
        expect(edited).toContain(comment);
      expect(edited.replaceAll(end, '')).not.toMatch(/[\r\n]/);
    }),
  );
});

test.each(['{"a": 1,}', '{ "a": 1 /* , */ }', '{\n  "a": 1, // note\n}'])(
  'removing the only property of %j leaves valid text',
  (text) => {
    expect(plain(parseJsonc(setValue(text, ['a'], undefined)))).toEqual({});
  },
);

test.each([
  ['', 'vscode', { servers: { n: {} } }],
  ['// only a comment', 'copilot', { mcpServers: { n: {} } }],
  ['{"mcpServers": {}}', 'vscode', { mcpServers: { n: {} } }],
  ['{"old": {"command": "a"}}', 'portable', { old: { command: 'a' }, n: {} }],
])('a server added to %j goes where the file keeps them', (text, format, expected) => {
  expect(plain(parseJsonc(putServer(text, format, 'n', {})))).toEqual(expected);
});

test('removing an item keeps the comments of the others', () => {
  const edited = updateValue('{"args": [\n  "a", // first\n  "b" // second\n]}', ['args'], ['a', 'b'], ['b']);
  expect(edited).toMatch(/^[^a]*args[^a]*"b" \/\/ second/);
});

test.each([
  ['\t', '\r\n'],
  ['    ', '\n'],
])('a nested value is laid out as the file is: %j, %j', (indent, end) => {
  const laidOut = (value) => JSON.stringify(value, null, indent).replaceAll('\n', end);
  const rows = [{ id: 1, tags: ['a\nb', '$&'], none: {} }, []];
  expect(setValue(laidOut({ a: { b: 1 } }), ['a', 'rows'], rows)).toBe(laidOut({ a: { b: 1, rows } }));
  expect(setValue(laidOut({ a: [1] }), ['a', 0], rows)).toBe(laidOut({ a: [rows] }));
});
