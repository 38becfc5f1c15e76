import { expect, test } from 'vitest';
import { parseEndpoint } from './endpoint.ts';

test.each([
  ['unix:///run/my%20notes.sock#/v1/mcp?a=1', '/run/my notes.sock', 'http://localhost/v1/mcp?a=1'],
  ['unix:///run/a.sock', '/run/a.sock', 'http://localhost/'],
  ['pipe:///pipe/notes#/mcp', '\\\\.\\pipe\\notes', 'http://localhost/mcp'],
])('%s is HTTP over a socket', (address, socketPath, href) => {
  expect(parseEndpoint(address)).toMatchObject({ socketPath, url: { href } });
});

test('credentials in an address become a header', () => {
  expect(parseEndpoint('https://me:p%40ss@a.example/')).toMatchObject({
    url: { href: 'https://a.example/' },
    headers: { Authorization: `Basic ${btoa('me:p@ss')}` },
  });
});

test('a header cannot smuggle another', () => {
  expect(() => parseEndpoint('https://a.example', { A: 'b\r\nC: d' })).toThrow('line break');
});

test('a % that begins no escape is taken as it is', () => {
  expect(parseEndpoint('https://me:100%@a.example/mcp').headers).toEqual({ Authorization: `Basic ${btoa('me:100%')}` });
  expect(parseEndpoint('unix:///run/50%.sock#/mcp').socketPath).toBe('/run/50%.sock');
});
