import { expect, test } from 'vitest';
import { readConfig } from './file.ts';

const read = (document) => readConfig(JSON.stringify(document), 'vscode');
const codes = (entry) => read({ servers: { a: entry } }).problems.map(({ code }) => code);

test.each([
  [{ command: 'docker', args: ['run', '-d', 'x'] }, ['docker-detached']],
  [{ command: 'docker', args: ['run', '-i', 'x'] }, []],
  [{ command: 'a', colour: 1 }, ['unsupported-field']],
  [{ url: 'https://a.example', headers: { Authorization: 'x' } }, ['literal-secret']],
  [{ command: 'a', env: { KEY: '${env:KEY}', TOKEN: '' } }, []],
  [{ type: 'ws', url: 'a' }, ['invalid-entry']],
  [{ type: 'STDIO', command: 'a' }, []],
  [{ command: 'a', sandboxEnabled: 'true' }, ['invalid-entry']],
  [null, ['invalid-entry']],
])('%j has the problems %j', (entry, expected) => {
  expect(codes(entry)).toEqual(expected);
});

test('shared denials that cannot be read stop the sandboxed servers, and no others', () => {
  const servers = { boxed: { command: 'a', sandboxEnabled: true }, free: { command: 'a' } };
  expect(read({ servers, sandbox: { filesystem: { denyRead: '/a' } } }).servers.map(({ name }) => name)).toEqual([
    'free',
  ]);
});

test('a problem has the line and column of its field', () => {
  const { problems } = readConfig('{\r\n "servers": {\r\n  "a": { "command": "a",\r\n    "args": 1 }}}', 'vscode');
  expect(problems).toMatchObject([{ line: 4, column: 5 }]);
});

test('other letter case gives the same server', () => {
  const [server] = read({ MCPServers: { a: { Command: 'a', ARGS: ['b'], sandboxenabled: true } } }).servers;
  expect(server.definition).toMatchObject({ command: 'a', args: ['b'], sandboxEnabled: true });
});
