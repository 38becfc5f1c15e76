import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { hostWith } from '../../../e2e/support/direct-host.ts';
import { fixture } from '../../../e2e/support/processes.ts';
import { SavedCalls } from './saved-calls.ts';

const KEY = 'q8Zr3LmN0pXv7TbK2wYd5HcJ9fGs4AeU6iOt1RnB';
const orders = { command: 'node', args: [fixture('orders-server.mjs')], env: { API_KEY: KEY } };
const stepsIn = (file) => JSON.parse(fs.readFileSync(file, 'utf8')).steps;

async function shown() {
  const host = hostWith(orders);
  const { run } = await host.call('show_orders');
  return { host, id: run.id, saved: new SavedCalls(host) };
}

test('only a tool with an App gets "app", and a known secret is in none of its actions', async () => {
  const { host, id, saved } = await shown();
  const plain = (await host.call('list_orders')).run.id;
  expect(stepsIn(await saved.save({ runIds: [id, plain] })).map(({ app }) => app)).toEqual([[], undefined]);
  const app = [
    { fill: 'Your key', with: KEY },
    { fill: 'Note', with: '${env:HOME}' },
    { called: 'list_orders', arguments: { key: KEY } },
    { see: `Signed in with ${KEY}` },
    { said: KEY },
  ];
  expect(stepsIn(await saved.save({ runIds: [id], apps: { [id]: { app } } }))[0].app).toEqual([
    { fill: 'Your key', with: '${input:Your_key}' },
    { fill: 'Note', with: '$${env:HOME}' },
    { called: 'list_orders' },
    { see: 'Signed in with' },
  ]);
});

test('a state is kept with no secret, replaced by its name, and given back as it was', async () => {
  const { host, saved } = await shown();
  const keep = (name, result, more = {}) =>
    saved.keepState(host.server, 'show_orders', name, { staged: { arguments: '{}', result }, ...more });
  keep('odd', `{"content":[],"key":"${KEY}"}`);
  const file = path.join(host.place.project, 'mcp-calls/show_orders-states.call.json');
  expect(stepsIn(file)[0].result.key).toBe('${input:key}');
  keep('writing', undefined);
  const result = '{"content":[],"n":12345678901234567890,"text":"${env:HOME}"}';
  keep('odd', result, { theme: 'dark' });
  expect(saved.states(host.server, 'show_orders')).toMatchObject([
    { name: 'odd', file, theme: 'dark', staged: { result } },
    { name: 'writing', file, staged: { result: undefined } },
  ]);
  expect(() => keep('../odd', result)).toThrow('cannot be the name of a state');
});
