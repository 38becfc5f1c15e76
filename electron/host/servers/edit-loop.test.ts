import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { hostWith, mirror, places, until } from '../../../e2e/support/direct-host.ts';
import { fixture } from '../../../e2e/support/processes.ts';

test('an unknown argument is the cause of a failure, and a warning of a success', async () => {
  const { call } = hostWith();
  expect((await call('fail', { cuont: 1 })).run.failure).toMatchObject({
    side: 'arguments',
    hint: 'cuont is not an argument of fail. Did you mean count?',
  });
  expect((await call('sign_in', { password: 'a', pni: '1' })).run).toMatchObject({
    status: 'ok',
    warning: 'pni is not an argument of sign_in. Did you mean pin?',
  });
  expect((await call('say', { value: 'a' })).run.warning).toBeUndefined();
});

test('an object that is logged over many lines is one problem', async () => {
  const { call, server } = hostWith();
  const task = { title: 'a'.repeat(60), tags: ['b'.repeat(40), 'c'.repeat(40)] };
  const { run } = await call('junk', { logs: [task, 'next'] });
  expect(run.troubles).toEqual([expect.stringMatching(/"\{ title: .*c' \] \}"$/), expect.stringContaining('"next"')]);
  expect(server.log.problems.map(({ count }) => count)).toEqual([1, 1]);
});

test.each([
  [{ dev: {} }, true, 1],
  [{ dev: {} }, false, 2],
  [{}, true, 2],
])('with %j, allowed whole: %s, a tool and its edit ask %i times', async (more, wholeServer, times) => {
  const place = places();
  const source = path.join(place.project, 'server.mjs');
  const save = (description) =>
    fs.writeFileSync(
      source,
      `import { serve, text } from ${JSON.stringify(fixture('raw-server.mjs'))};
      const tools = [{ name: 'add', description: '${description}', inputSchema: { type: 'object' } }];
      serve({ 'tools/list': () => ({ tools }), 'tools/call': () => text('added') });`,
    );
  place.configure({ mine: { command: 'node', args: [source], ...more } });
  const { call, user, asked, servers } = place.open();
  user.approval = (question) => ({ scope: 'always', wholeServer, arguments: question.arguments });
  for (const description of ['Adds.', 'Adds a task.']) {
    save(description);
    await servers.named('mine').restart();
    await call('add');
  }
  expect(asked.filter(({ kind }) => kind === 'approval')).toHaveLength(times);
  await expect(call('add', {}, { by: 'restart on save' })).rejects.toThrow('not run again');
});

test.each(['its file', 'its entry'])('a server in dev mode goes on when %s is gone for a while', async (what) => {
  const { place, server, servers, state, asked } = hostWith(mirror({ dev: { watch: ['*.js'] } }));
  const [{ id }, written] = [server.entry, fs.readFileSync(place.files.project)];
  const leaveAndReturn = async () => {
    if (what === 'its file') fs.rmSync(place.files.project);
    else place.configure({});
    servers.reload();
    await until(() => !state.servers[id] && server.status.state === 'stopped');
    fs.writeFileSync(place.files.project, written);
    servers.reload();
  };
  await server.watches.subscribe(await server.start(), 'n://a');
  await leaveAndReturn();
  await until(() => state.servers[id]?.status.state === 'running');
  expect([servers.get(id).dev.isWatching, state.servers[id].subscribed, asked.length]).toEqual([true, ['n://a'], 1]);

  await server.stop();
  await leaveAndReturn();
  expect(servers.get(id).isUp).toBe(false);
});
