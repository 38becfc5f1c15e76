// Each answer here is one that the host's own program gave.

import { describe, expect, test } from 'vitest';
import { RUNNABLE_HOSTS } from '#shared/hosts.ts';
import { seeResult } from '../rewrites.ts';

const text = (words) => ({ type: 'text', text: words });
const image = { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAAB' };
const fenced = (words) => `<untrusted_context>\n${words}\n</untrusted_context>`;
const COUNTED = { name: 't', outputSchema: { type: 'object' } };

const see = (host, result, more = {}) =>
  seeResult(host, { serverName: 'srv', tool: { name: 't' }, response: { result }, isModern: false, ...more });
const words = ({ content }) => content.map((block) => block.text ?? `<${block.type}>`).join('|');
const harms = ({ notes }) => notes.flatMap(({ effect, code }) => (effect === 'routine' ? [] : code)).join();
const inEach = (read, result, more = {}) => RUNNABLE_HOSTS.map((host) => read(see(host, result, more)));
const failed = ({ isError }) => isError;

describe('in Claude Code, Codex, Gemini CLI and OpenCode', () => {
  test('a model gets the text or structuredContent', () => {
    const result = { content: [text('Done.')], structuredContent: { n: 1 } };
    expect(inEach(words, result)).toEqual(['{"n":1}', '{"n":1}', fenced('Done.'), 'Done.']);
    expect(inEach(harms, result)).toEqual(['text-dropped', 'text-dropped', 'structured-dropped', 'structured-dropped']);
    expect(inEach(words, { ...result, content: [] })).toEqual(['{"n":1}', '{"n":1}', '', '{"n":1}']);
    expect(inEach((seen) => words(seen).includes('<image>'), { ...result, content: [image] })).toEqual([
      true,
      false,
      true,
      true,
    ]);
  });

  test.each([
    ['{\n  "n": 1\n}', { n: 1 }],
    ['Say "hi"\n', { result: 'Say "hi"\n' }],
  ])('nothing is lost where the text is %j and structuredContent %j', (same, structuredContent) => {
    expect(inEach(harms, { content: [text(same)], structuredContent })).toEqual(['', '', '', '']);
  });

  test.each([
    [
      { type: 'audio', mimeType: 'audio/wav', data: 'AAEC' },
      ['saved-to-file', 'audio-omitted', 'audio-omitted', 'part-dropped'],
    ],
    [
      { ...image, mimeType: 'image/svg+xml', data: btoa('<svg/>') },
      ['saved-to-file', 'image-omitted', 'sent-unchecked', 'image-omitted'],
    ],
    [{ type: 'resource_link', uri: 'a:b', name: 'N' }, ['', '', '', 'part-dropped']],
    [
      { type: 'resource', resource: { uri: 'a:b', blob: 'AAEC' } },
      ['saved-to-file', 'base64-as-text', 'sent-unchecked', 'data-omitted'],
    ],
    [{ type: 'video' }, Array(4).fill('invalid-result')],
    [{ ...text('T'), annotations: null }, ['invalid-result', '', 'invalid-result', 'invalid-result']],
  ])('%j meets this', (block, codes) => expect(inEach(harms, { content: [block] })).toEqual(codes));

  test('a result that breaks its outputSchema fails in some', () => {
    const broken = { tool: COUNTED, outputIssues: [{ pointer: '/n', message: 'must be number' }] };
    const result = { content: [text('T')], structuredContent: { n: 'one' } };
    expect(inEach(failed, result, broken)).toEqual([false, false, true, true]);
    expect(inEach(failed, { content: [] }, { tool: COUNTED })).toEqual([false, false, true, true]);
    expect(see('claude-code', result, { ...broken, isModern: true }).isError).toBe(true);
    expect(inEach((seen) => /\bT\b/.test(words(seen)), { ...result, isError: true }, broken)).toEqual([
      true,
      false,
      false,
      false,
    ]);
  });

  test('an error is told in these words', () => {
    expect(inEach(failed, { content: [text('T')], isError: true })).toEqual([true, false, true, true]);
    expect(inEach(words, undefined, { response: { error: { code: 7, message: 'M', data: 'D' } } })).toEqual([
      'M',
      'tool call error: tool call failed for `srv/t`\n\nCaused by:\n    Mcp error: 7: M("D")',
      expect.stringContaining('{"error":{"message":"MCP error 7: M","isError":true}}'),
      'MCP error 7: M',
    ]);
  });

  test.each([
    [39_000, [39_000, 39_000, 39_000, 39_000]],
    [50_000, [50_000, 47_964, 39_959, 50_000]],
    [60_000, [2000, 47_964, 39_959, 0]],
    [150_000, [0, 47_964, 39_959, 0]],
  ])('of one line of %i characters, so many arrive', (length, kept) => {
    const result = { content: [text('#'.repeat(length))] };
    expect(inEach((seen) => words(seen).split('#').length - 1, result)).toEqual(kept);
    expect(inEach(harms, result)).toEqual(kept.map((count) => (count < length ? 'result-cut' : '')));
  });
});

test('Claude Code lets a tool ask for a larger result', () => {
  const tool = { name: 't', _meta: { 'anthropic/maxResultSizeChars': 200_000 } };
  expect(words(see('claude-code', { content: [text('#'.repeat(150_000))] }, { tool }))).toHaveLength(150_000);
});
