import { setImmediate } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { overStdio } from '../../../e2e/support/connection.ts';

function idleServer() {
  const channel = overStdio(['-e', 'process.stdin.resume()'])()({ observed() {}, lost() {}, backlog() {} });
  onTestFinished(() => channel.close());
  return channel;
}

test('other work gets the thread between the starts of many servers', async () => {
  const channels = Array.from({ length: 4 }, idleServer);
  const started = Promise.all(channels.map((channel) => channel.start()));
  await setImmediate();
  expect(channels.at(-1).pid).toBeUndefined();
  await started;
  expect(channels.map(({ pid }) => typeof pid)).toEqual(Array(4).fill('number'));
});

test('a server that is stopped while it waits for its turn never starts', async () => {
  const channel = idleServer();
  await Promise.all([channel.start(), channel.close()]);
  expect(channel.pid).toBeUndefined();
});
