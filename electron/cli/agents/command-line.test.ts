import { expect, test } from 'vitest';
import { commandLineOf, TOOLS } from './tools.ts';

test("a property that a tool lacks never becomes an option, and Gemini CLI's own is ignored", () => {
  expect(commandLineOf('call', TOOLS.call, { tool: 'a', wait_for_previous: true })).toEqual(['call', 'a']);
  for (const key of ['trust', 'constructor', ''])
    expect(() => commandLineOf('call', TOOLS.call, { tool: 'a', [key]: true })).toThrow(`call has no "${key}"`);
});
