import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lineOfReport, policyOf, readCsp } from './csp.ts';

test('no declared value adds a directive, a keyword or a bare scheme', () => {
  const piece = fc.constantFrom(
    'https://',
    'a.example',
    '*',
    '.',
    ':',
    '/',
    ';',
    ',',
    ' ',
    '\n',
    "'unsafe-eval'",
    'data',
    'mcp-app',
    'script-src',
    '8',
  );
  const entry = fc.oneof(
    fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join('')),
    fc.jsonValue(),
  );
  const namesIn = (policy) => policy.split(/[;,]/).map((directive) => directive.trim().split(/\s/)[0]);
  const plain = policyOf(readCsp({}).csp);
  fc.assert(
    fc.property(fc.array(entry), (entries) => {
      const { csp, problems } = readCsp({ resourceDomains: entries });
      expect(namesIn(policyOf(csp))).toEqual(namesIn(plain));
      expect(csp.resourceDomains.length + problems.filter((text) => text.includes('ignored')).length).toBe(
        entries.length,
      );
      for (const source of csp.resourceDomains) expect(source).toMatch(/^https:\/\/(\*\.)?\w[^\s']*$/);
    }),
    { numRuns: 500 },
  );
});

test.each([
  ['connect-src', 'wss://live.example:8443/feed?x=1', '"connectDomains": ["wss://live.example:8443"]'],
  ['script-src-elem', 'https://cdn.example/a.js', '"resourceDomains": ["https://cdn.example"]'],
  ['form-action', 'https://post.example/', 'No entry'],
  ['img-src', 'blob', "this host's rule"],
])('a violation of %s by %s is explained', (directive, blocked, expected) => {
  expect(lineOfReport({ 'effective-directive': directive, 'blocked-uri': blocked }).text).toContain(expected);
});

test('an entry with no scheme is said to mean https, where http was likely meant', () => {
  const { problems } = readCsp({ connectDomains: ['127.0.0.1:5275', 'localhost', 'api.example', 'http://localhost'] });
  expect(problems).toEqual([
    expect.stringMatching(/only https:\/\/127.0.0.1:5275.*write "http:\/\/127.0.0.1:5275"/),
    expect.stringContaining('"http://localhost"'),
  ]);
});

test.each([
  [[], /unsafe-eval.*worker-src blob:/, /http/],
  [['eval'], /'wasm-unsafe-eval'/, /'unsafe-eval'/],
  [['wasm'], /blob:/, /eval/],
  [['blob-worker'], /img-src data: blob:/, /(script|worker)-src[^;]*blob:/],
  [['blob-image'], /worker-src blob:/, /img-src[^;]*blob:/],
])('the policy of a host that blocks %j', (blocks, has, lacks) => {
  expect(policyOf(readCsp({}).csp, blocks)).toMatch(has);
  expect(policyOf(readCsp({}).csp, blocks)).not.toMatch(lacks);
});

test.each([
  ['script-src-elem', 'http://localhost:5173/src/main.tsx', 'http://localhost:5173'],
  ['connect-src', 'ws://127.0.0.1:24678/?token=a', 'http://127.0.0.1:24678'],
  ['connect-src', 'http://localhost:5173/api', undefined],
  ['script-src-elem', 'http://localhost.example/a.js', undefined],
])('%s of %s offers the dev server %s', (directive, blocked, origin) => {
  expect(lineOfReport({ 'effective-directive': directive, 'blocked-uri': blocked }).devOrigin).toBe(origin);
});
