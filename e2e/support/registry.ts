// An MCP registry with a few entries of each kind.

import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { strToU8, zipSync } from 'fflate';
import { fixture } from './processes.ts';

export const listed = (name: string, packages = [], status = 'active') => ({
  server: { name: `org.example/${name}`, description: `About ${name}`, version: '2.1.0', packages },
  _meta: { 'io.modelcontextprotocol.registry/official': { status } },
});

export const TIDES = {
  registryType: 'npm',
  identifier: '@example/tides',
  version: '2.1.0',
  transport: { type: 'stdio' },
  packageArguments: [{ type: 'named', name: '--units', value: 'metric' }],
  environmentVariables: [
    { name: 'API_TOKEN', description: 'API key', isRequired: true, isSecret: true },
    { name: 'OPTIONAL', description: 'Left blank' },
  ],
};

const BUNDLE = zipSync({
  'manifest.json': strToU8(
    JSON.stringify({ server: { mcp_config: { command: 'node', args: ['${__dirname}/server.mjs'] } } }),
  ),
  'server.mjs': strToU8(`await import(${JSON.stringify(fixture('load-server.mjs'))});`),
});

const ESCAPING = zipSync({ '../escaped.txt': strToU8('outside') });

export async function startRegistry(sandbox, access = 'registry') {
  const asked = [];
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, address);
    asked.push(request.url);
    if (pathname === '/bundle') return response.end(searchParams.has('escaping') ? ESCAPING : BUNDLE);
    const matches = all.filter(({ server: { name } }) => name.includes(searchParams.get('search') ?? ''));
    const start = Number(searchParams.get('cursor'));
    const end = start + Number(searchParams.get('limit'));
    response.end(
      JSON.stringify({
        servers: matches.slice(start, end),
        metadata: { nextCursor: end < matches.length ? String(end) : undefined },
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const address = `http://127.0.0.1:${server.address().port}`;
  const bundle = {
    registryType: 'mcpb',
    identifier: `${address}/bundle`,
    fileSha256: createHash('sha256').update(BUNDLE).digest('hex'),
  };
  const all = [
    listed('tides', [TIDES]),
    listed('old', [], 'deprecated'),
    listed('malware', [], 'deleted'),
    listed('bundled', [
      { ...bundle, fileSha256: '0'.repeat(64) },
      { ...bundle, identifier: `${bundle.identifier}?good` },
      {
        ...bundle,
        identifier: `${bundle.identifier}?escaping`,
        fileSha256: createHash('sha256').update(ESCAPING).digest('hex'),
      },
    ]),
    ...Array.from({ length: 40 }, (_, index) => listed(`filler${index}`)),
  ];
  sandbox.write('data/settings.json', { galleryUrl: address, access });
  return asked;
}
