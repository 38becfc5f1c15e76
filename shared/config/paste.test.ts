import fc from 'fast-check';
import { expect, test } from 'vitest';
import { joinWords, splitWords } from './command-line.ts';
import { readPasted } from './paste.ts';

const first = (text) => readPasted(text).servers[0];

test.each([
  ['node "two words/a.js"', 'node', ['two words/a.js']],
  ['C:\\Dev Tools\\npx.cmd -y notes', 'C:\\Dev Tools\\npx.cmd', ['-y', 'notes']],
  [
    '"C:\\Program Files\\node.exe" .\\dist\\a.js "\\\\share\\b"',
    'C:\\Program Files\\node.exe',
    ['.\\dist\\a.js', '\\\\share\\b'],
  ],
  ['$ uvx notes \\\n  --glob *.md two\\ words ""', 'uvx', ['notes', '--glob', '*.md', 'two words', '']],
  ['notes $HOME/a ${workspaceFolder} ${input:b}', 'notes', ['${env:HOME}/a', '${workspaceFolder}', '${input:b}']],
  ['notes colour#1 # a comment', 'notes', ['colour#1']],
])('the command line %s', (line, command, args) => {
  expect(first(line).definition).toEqual({ transport: 'stdio', command, args });
});

test('leading assignments are the environment', () => {
  expect(first('A=1 B="x=y z" notes C=2').definition).toMatchObject({ env: { A: '1', B: 'x=y z' }, args: ['C=2'] });
});

test('joined words split into the same words', () => {
  fc.assert(fc.property(fc.array(fc.string()), (words) => void expect(splitWords(joinWords(words))).toEqual(words)));
});

test.each([
  ['npx -y @modelcontextprotocol/server-everything@latest', 'everything'],
  ['node /srv/tide-tables/dist/index.js', 'tideTables'],
  ['docker run -i --rm -e A example/notes-mcp:3', 'notes'],
  ['https://mcp.tickets.example/mcp', 'tickets'],
  ['localhost:3000/mcp', 'local3000'],
])('%s is named %s, and counts as typed', (text, name) => {
  expect(readPasted(text)).toMatchObject({ typed: true, servers: [{ name }] });
});

const entry = '{"type": "Streamable-HTTP", "url": "https://a.example"}';
test.each([
  `{"servers": {"notes": ${entry}}}`,
  `\uFEFF// mine\r\n{"mcpServers": {"notes": ${entry},},}`,
  `{"mcp": {"servers": {"notes": ${entry}}}}`,
  `"notes": ${entry},`,
  `\`\`\`json\n{"notes": ${entry}}\n\`\`\``,
  `vscode:mcp/install?${encodeURIComponent('{"name":"notes","url":"https://a.example"}')}`,
  `https://insiders.vscode.dev/redirect/mcp/install?name=notes&config=${encodeURIComponent(entry)}`,
])('%s gives one server, to be reviewed', (text) => {
  expect(readPasted(text)).toMatchObject({
    typed: false,
    servers: [{ name: 'notes', definition: { transport: 'http', url: 'https://a.example' } }],
  });
});

test.each([
  ['a | b', 'needs a shell'],
  ['node "a.js', 'never closed'],
  ['{"servers": {\n  "a" 1}}', 'line 2, column 7'],
  ['{"a": 1}', 'no server in it'],
  ['{"command": "a", "args": "b"}', '"args" must be an array of strings'],
])('%s is refused by name', (text, message) => {
  expect(() => readPasted(text)).toThrow(message);
});
