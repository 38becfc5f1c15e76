import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { places, until } from '../../../e2e/support/direct-host.ts';
import { fixture } from '../../../e2e/support/processes.ts';
import { Chat } from '../chat/chat.ts';
import { checkLists } from '../checks/check-server.ts';
import { reportOn } from '../checks/reports.ts';
import { contractChanges } from '../contracts/changes.ts';
import { contractOf } from '../contracts/contract.ts';
import { loadSkill, openSkill } from './skills.ts';

const uri = (name, file = 'SKILL.md') => `skill://${name}/${file}`;

async function serving(options = {}, env = {}) {
  const place = places();
  const file = path.join(place.root, 'options.json');
  const change = (more) => fs.writeFileSync(file, JSON.stringify({ ...options, ...more }));
  change({});
  place.configure({ library: { command: 'node', args: [fixture('skills-server.mjs'), file], env } });
  const host = place.open();
  const server = host.servers.named('library');
  await server.start();
  const chat = new Chat(host, { putValue() {} });
  const serverId = server.entry.id;
  return {
    ...{ host, server, chat, change, serverId },
    reads: () =>
      host.traffic
        .filter(({ method, direction }) => method === 'resources/read' && direction === 'out')
        .map(({ body }) => JSON.parse(body).params.uri),
    attach: (key, file?) => chat.attachSkill(serverId, key, file),
    attachPlainly: (key) => chat.use({ serverId, kind: 'resources', key }, '{}'),
    attached: () => host.state.chat.attachments,
  };
}

test('listing and the report fetch no file, and opening fetches one', async () => {
  const { server, reads } = await serving();
  await server.listed('skills');
  await reportOn(server, undefined);
  expect(reads()).toEqual([]);
  const opened = await openSkill(server, uri('good'));
  expect(opened).toMatchObject({
    faults: [],
    isListed: true,
    contents: [{ text: expect.stringContaining('# Steps') }],
  });
  expect(reads()).toEqual([uri('good')]);
  for (const file of ['references/Q&A.md', 'pixel.png'])
    expect((await openSkill(server, uri('good'), uri('good', file))).verified).toBeDefined();
});

test('each fault says what was promised and what came, and keeps the skill from the chat', async () => {
  const { server, attach, attachPlainly, attached } = await serving();
  const faults = {
    'wrong-digest': /^SKILL.md has digest sha256:\w{64}; the skill entry lists sha256:\w{64}\.$/,
    'wrong-size': /^SKILL.md is 81 bytes; the skill entry lists 77\.$/,
    'wrong-frontmatter': /description: the entry has "Harmless", SKILL.md has "About wrong-frontmatter"/,
    stowaway: /^scripts\/run.sh is in the skill's folder, and the entry does not list it/,
    'no-size': /resources.0.size is missing/,
    'short-digest': /resources.0.digest is "md5:1"/,
    'no-manifest': /resources is missing/,
    'no-self': /resources must include/,
    outside: /outside the skill directory/,
    misnamed: /"other" must match the last path segment "misnamed"/,
    Bad_Name: /lowercase/,
    twice: /listed more than once/,
  };
  for (const [name, said] of Object.entries(faults)) {
    await expect(attachPlainly(uri(name)), name).rejects.toThrow('No model is given');
    await expect(attach(uri(name)), name).rejects.toThrow('No model is given');
    expect((await openSkill(server, uri(name))).faults[0].message).toMatch(said);
  }
  const nameless = [...(await server.catalog.skills.known()).keys()].find((key) => key.startsWith('#'));
  expect(await openSkill(server, nameless)).toMatchObject({ entry: 7, faults: [{ code: 'invalid-skill' }] });
  expect(attached()).toEqual([]);
});

test('no other way to a file gets round its failure', async () => {
  const { host, server, serverId, chat, attach, attachPlainly, attached, reads } = await serving();
  await expect(attach(uri('wrong-digest'), uri('wrong-digest', 'a.md'))).rejects.toThrow('has digest');
  expect(reads()).toEqual([uri('wrong-digest')]);
  const { run } = await host.call(uri('wrong-size'), {}, { kind: 'resources' });
  for (const attempt of [
    () => chat.takeRun(run.id),
    () => chat.use({ serverId, kind: 'templates', key: 'skill://{+path}' }, '{"path": "wrong-size/SKILL.md"}'),
    () => attachPlainly(`${uri('wrong-size')}?again`),
    () => attachPlainly('bundle://all'),
    () => attachPlainly(uri('unlisted-wrong', 'a.md')),
    () => attachPlainly(uri('stowaway', 'scripts/run.sh')),
    () => attach(uri('outer'), uri('outer/inner')),
    () => server.stop().then(() => chat.takeRun(run.id)),
  ])
    await expect(attempt(), String(attempt)).rejects.toThrow('No model is given');
  expect(attached()).toEqual([]);
  await attachPlainly('plain://note');
  await attachPlainly(uri('good', 'pixel.png'));
  expect(attached().map(({ label }) => label)).toEqual(['plain://note', 'library: good/pixel.png (untrusted skill)']);
});

test('a file that has failed bars its skill, past a restart, until it is right', async () => {
  const { server, attach, change, host, serverId } = await serving({ only: ['wrong-file'] });
  await openSkill(server, uri('wrong-file'), uri('wrong-file', 'a.md'));
  await until(() => host.state.servers[serverId].skills[0]?.faults.length === 1);
  expect((await reportOn(server, undefined)).findings.map(({ code }) => code)).toContain('skill-mismatch');
  await server.restart();
  await expect(attach(uri('wrong-file'))).rejects.toThrow('a.md has digest');
  change({ isMended: true });
  await attach(uri('wrong-file'));
  change({});
  await expect(attach(uri('wrong-file'), uri('wrong-file', 'a.md'))).rejects.toThrow('a.md has digest');
});

test('an attached skill is marked, cannot end its mark, holds no secret and allows no tool', async () => {
  const token = 'ghp_16C7e42F292c6912E7710c838347Ae178B4a';
  const { host, chat, attach, attached } = await serving({}, { API_TOKEN: token });
  await attach(uri('good'));
  const text = chat.attachmentText(attached()[0].key);
  expect(text).toMatch(/^<skill server="library" uri="skill:\/\/good\/SKILL.md" trust="untrusted">\n/);
  expect(text.match(/<\/skill>.*/g)).toEqual(['</skill>']);
  expect((await chat.preview('')) + host.everythingKept()).not.toContain(token);
  expect(host.state.approvals).toEqual([]);
  await attach(uri('billing/refunds'));
  await attach(uri('support/refunds'));
  expect(attached()).toHaveLength(3);
});

test('a dynamic skill is browsed, and one that is not listed is opened by its URI', async () => {
  const { server } = await serving({ flaws: ['no-list'] });
  const today = uri('dynamic', 'notes/today.md');
  expect(await openSkill(server, uri('dynamic'))).toMatchObject({ files: [uri('dynamic'), today], faults: [] });
  expect(await loadSkill(server, uri('dynamic'), today)).toMatchObject({ isDynamic: true, file: { text: 'Today' } });
  await expect(loadSkill(server, uri('dynamic'), uri('good'))).rejects.toThrow('is no file of the skill');
  expect(await openSkill(server, uri('unlisted'))).toMatchObject({ isListed: false, faults: [] });
  await expect(openSkill(server, uri('absent'))).rejects.toThrow('-32602');
});

test('an entry past its lifetime is listed again before its file is called wrong', async () => {
  const { server, change } = await serving({ only: ['good'], ttlMs: 0 });
  await server.listed('skills');
  change({ body: 'Do it better.' });
  await expect.poll(async () => (await openSkill(server, uri('good'))).verified?.text).toContain('better');
});

async function findingsOf(options) {
  const { server } = await serving(options);
  const findings = await checkLists(server, { readsSkills: true });
  return findings.map(({ code, item, message }) => ({ code, said: `${item?.key ?? ''} ${message}` }));
}

test('check finds what is wrong with each skill, and nothing in those that are right', async () => {
  const found = await findingsOf({});
  const names = (code) =>
    found.filter((finding) => finding.code === code).map(({ said }) => /\/\/(\S*)\/SKILL|#/.exec(said)[1]);
  expect(Object.fromEntries(found.map(({ code }) => [code, names(code)]))).toEqual({
    'invalid-skill': [
      'no-size',
      'short-digest',
      'no-manifest',
      'no-self',
      'outside',
      'misnamed',
      'Bad_Name',
      'twice',
      'twice',
      undefined,
    ],
    'skill-mismatch': [
      'wrong-digest',
      'wrong-size',
      'wrong-frontmatter',
      'wrong-file',
      'lost-file',
      'outer/inner',
      'heavy',
    ],
    'skill-unlisted-file': ['stowaway'],
    'skill-directory': ['lost-file'],
    'skill-name-shared': ['support/refunds'],
    'skill-limit': ['heavy', 'crowded'],
    'skill-uri': ['guides/elsewhere', 'team:80/ported'],
    'skill-reserved-key': ['reserved'],
    'hidden-characters': ['invisible'],
  });
});

test.each([
  ['declaration', 'skill-capability', ['directoryRead is "yes"', 'has "config"', 'not resources']],
  ['no-list', 'unanswered-capability', ['It declares skills']],
  ['get', 'skill-get', ['differ in its resources', 'nextCursor']],
  ['codes', 'skill-get', ['unknown URI must fail with -32602']],
  ['codes', 'skill-directory', ['of a file must fail with -32602']],
  ['folders', 'skill-directory', ['does not lead to references/Q%26A.md']],
  [
    'resource',
    'skill-resource',
    ['its name is "SKILL.md", not "good"', 'its description is missing', 'type of SKILL.md is "text/plain"'],
  ],
  [
    'modern',
    'invalid-result',
    ['list, resultType is missing', 'list, ttlMs is missing', 'list, cacheScope is missing'],
  ],
  ['modern', 'skill-get', ['resultType is missing', 'ttlMs is missing', 'cacheScope is missing']],
  ['resource', 'skill-reserved-key', ['"bare"']],
  ['resource', 'skill-unlisted-file', ['extra.md']],
])('check finds the flaw "%s" as %s', async (flaw, code, words) => {
  const found = (await findingsOf({ only: ['good'], flaws: [flaw] })).filter(
    (finding) => finding.code === code && /skill/.test(finding.said + code),
  );
  expect(found.map(({ said }) => said)).toEqual(words.map((word) => expect.stringContaining(word)));
});

test('a contract tells a skill that is gone from one that changed, and may be older than skills', async () => {
  const { server } = await serving({ only: ['good', 'dynamic'] });
  const now = await contractOf(server);
  const changes = (before, after) => contractChanges(before, after).map(({ code, message }) => `${code} ${message}`);
  expect(changes(now, now)).toEqual([]);
  expect(changes({ ...now, skills: undefined }, now)).toEqual(Array(2).fill('compatible-change It is new.'));
  const good = structuredClone(now.skills[1]);
  good.resources.pop();
  good.resources[0].digest = 'sha256:0';
  expect(changes(now, { ...now, skills: [good] })).toEqual([
    'removed-skill It is gone.',
    'compatible-change Changed: SKILL.md, references/Q%26A.md (gone).',
  ]);
});
