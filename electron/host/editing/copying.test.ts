import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readEntry } from '#shared/config/entry.ts';
import { readConfig } from '#shared/config/file.ts';
import { EXPORT_FORMATS } from '#shared/config/formats.ts';
import { expandVariables } from '#shared/config/variables.ts';
import { copyOf } from './copying.ts';

const context = {
  env: { A: 'a', B: 'b', workspaceFolder: 'set' },
  userHome: '/me',
  folders: [{ name: 'site', path: '/site' }],
  answers: {},
};
const serverOf = (entry, format = 'vscode', inputs = []) => ({
  name: 'notes',
  definition: readEntry(entry),
  format,
  inputs,
});

/** What a server does, without what a host adds by itself or says by default. */
function meaning(server) {
  const { tools = ['*'], ...definition } = expandVariables(server, context).definition;
  const { PLUGIN_ROOT: _, PLUGIN_DATA: __, ...env } = definition.env ?? {};
  return JSON.parse(
    JSON.stringify({ ...definition, tools, env, cwd: definition.cwd === '.' ? undefined : definition.cwd }),
  );
}

const rarely = (arbitrary) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, arbitrary);
const plain = fc.constantFrom('x', 'two words', '8080', 'true', 'a: #b', '"\'', 'C:\\dir', 'é\n', '');
const variable = fc.constantFrom('${env:A}', 'Bearer ${env:B}', '${workspaceFolder}', '$A', '${B}', '{env:A}');
const text = fc.oneof({ arbitrary: plain, weight: 4 }, variable);
const named = fc.dictionary(fc.constantFrom('A', 'B', 'X-Y.z'), text, { maxKeys: 2 });
const limits = {
  timeout: rarely(fc.constantFrom(1, 1100, 60_000)),
  startupTimeout: rarely(fc.constant(2500)),
  disabled: rarely(fc.constant(true)),
  tools: rarely(fc.subarray(['read', 'write'])),
  disabledTools: rarely(fc.constant(['drop'])),
};
const oauth = fc.record({
  clientId: text,
  scopes: rarely(fc.constant(['a', 'b'])),
  redirectUri: rarely(fc.constantFrom('http://localhost:3118/callback', 'http://127.0.0.1:7/back')),
  metadataUrl: rarely(fc.constant('https://a.example/about')),
});
const entry = fc.oneof(
  fc.record({
    command: fc.constant('node'),
    args: fc.array(text, { maxLength: 2 }),
    env: named,
    cwd: rarely(fc.constant('/srv')),
    ...limits,
  }),
  fc.record({
    type: rarely(fc.constant('sse')),
    url: fc.constantFrom('https://a.example', 'https://${env:A}.example'),
    headers: named,
    headersHelper: rarely(fc.constant('print-headers "$A"')),
    oauth: rarely(oauth),
    ...limits,
  }),
);

test.each(EXPORT_FORMATS)('a copy for %s means the same there, or says what differs', async (format) => {
  let faithful = 0;
  await fc.assert(
    fc.asyncProperty(
      entry,
      fc.constantFrom('vscode', 'portable', 'gemini', 'opencode', 'literal'),
      async (written, from) => {
        const server = serverOf(written, from);
        const { text, lost } = await copyOf(server, format);
        const { servers, problems } = readConfig(text, format, { file: '/a' });
        expect(
          problems.filter(
            ({ level, code }) => level === 'error' || (code === 'unsupported-field' && lost.length === 0),
          ),
        ).toEqual([]);
        expect(servers.map(({ name }) => name)).toEqual(['notes']);
        if (lost.length > 0) return;
        faithful++;
        expect(meaning(servers[0])).toEqual(meaning(server));
      },
    ),
    { numRuns: 150 },
  );
  expect(faithful).toBeGreaterThan(10);
});

test.each(EXPORT_FORMATS)('a copy for %s holds no secret', async (format) => {
  const secret = 'Zq81xkT0pLm3';
  for (const server of [
    serverOf({ command: 'a', args: ['--token', secret], env: { API_KEY: secret } }, 'gemini'),
    serverOf(
      { url: 'https://a.example', headers: { Authorization: `Bearer ${secret}` }, oauth: { clientSecret: secret } },
      'codex',
    ),
    serverOf({ url: 'https://a.example', headersHelper: `get --token ${secret}` }, 'portable'),
    { ...serverOf({ command: 'a', args: ['$API_KEY'] }, 'gemini-extension'), values: { API_KEY: secret } },
  ])
    expect(JSON.stringify(await copyOf(server, format))).not.toContain(secret);
});

test('Codex names the variables that other hosts write into values', async () => {
  const headers = { Authorization: 'Bearer $TOKEN', 'X-Region': '${REGION}', 'X-Mixed': 'a-${REGION}' };
  const { text, lost } = await copyOf(
    serverOf({ type: 'sse', url: 'https://a.example', headers, timeout: 1500 }, 'gemini'),
    'codex',
  );
  expect(text).toMatch(
    /^\[mcp_servers\.notes\].*tool_timeout_sec = 1\.5\nbearer_token_env_var = "TOKEN".*X-Region = "REGION"/s,
  );
  expect(lost).toEqual(['Codex cannot be told to use SSE.', '${REGION} is not expanded there.']);
});

test.skipIf(process.platform === 'win32')('for Gemini CLI, tap is put on Node by its command line', async () => {
  const { text } = await copyOf(serverOf({ command: 'node' }), 'gemini', true);
  const { command, args } = JSON.parse(text).mcpServers.notes;
  expect([command, ...args.slice(0, 2)]).toEqual(['/usr/bin/env', 'ELECTRON_RUN_AS_NODE=1', process.execPath]);
});

test('tap watches what the server has in dev.watch, wherever the other host starts it', async () => {
  const dev = { watch: ['src/**', '!**/*.test.js', '/lib/*.js'] };
  const { text } = await copyOf({ ...serverOf({ command: 'node', dev }), owner: { path: '/site' } }, 'vscode', true);
  const { args, ...entry } = JSON.parse(text).servers.notes;
  expect(args.slice(1).join(' ')).toBe(
    'tap --watch /site/src/** --watch !/site/**/*.test.js --watch /lib/*.js -- node',
  );
  expect(entry).not.toHaveProperty('dev');
});
