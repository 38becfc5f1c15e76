import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeViolation, policyOf, readCsp } from './csp.ts';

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
      expect(csp.resourceDomains.length + problems.length).toBe(entries.length);
      for (const source of csp.resourceDomains) expect(source).toMatch(/^https:\/\/(\*\.)?\w[^\s']*$/);
    }),
    { numRuns: 500 },
  );
});

test.each([
  ['connect-src', 'wss://live.example:8443/feed?x=1', '"connectDomains": ["wss://live.example:8443"]'],
  ['script-src-elem', 'https://cdn.example/a.js', '"resourceDomains": ["https://cdn.example"]'],
  ['form-action', 'https://post.example/', 'No entry'],
  ['img-src', 'blob', 'No entry'],
])('a violation of %s by %s is explained', (directive, blocked, expected) => {
  expect(describeViolation(directive, blocked)).toContain(expected);
});
