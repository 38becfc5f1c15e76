import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { MASK } from '#shared/config/secrets.ts';
import { scratchFolder } from '../../../e2e/support/disk.ts';
import { Secrets } from '../secrets/secrets.ts';
import { caseKey, createEval, EVALS, putCase, removeCase } from './files.ts';
import { latestRuns } from './tables.ts';
import { caseOfTurn, turnAt } from './turn-case.ts';

const SECRET = 'k9Xw2LmQ7vB4tR8z';
const secrets = new Secrets();
secrets.add(SECRET);

const silent = (prompt) => ({ prompt, calls: [] });
const placeOf = (evalCase, index = 0) => ({ index, key: caseKey(evalCase) });
const call = (serverId, key, written) => ({ tool: { serverId, key }, serverName: serverId, arguments: written });

function fileWith(cases: string) {
  const file = path.join(scratchFolder(), 'a.eval.json');
  fs.writeFileSync(file, `{ "version": 1, "server": "s", "cases": [\n${cases}\n] }`);
  return file;
}

function caseOf(messages, messageId) {
  const numbered = messages.map((message, id) => ({ id, text: '', ...message }));
  const { text, leftOut } = caseOfTurn(turnAt(numbered, messageId), 's', secrets);
  return { text, leftOut, ...JSON.parse(text) };
}

test("a turn's case has its own server's calls as they were sent, and no secret", () => {
  const made = caseOf(
    [
      { role: 'user', text: `Use ${SECRET}`, attachments: [{ parts: [{ type: 'text', text: 'A note' }] }] },
      { role: 'assistant', calls: [{ ...call('s', 'a', '{"n":1}'), editedArguments: '{"n":12345678901234567890}' }] },
      { role: 'assistant', calls: [call('t', 'b', '{}'), call('s', 'c', `{"key":"${SECRET}"}`), call('s', 'd', '{')] },
      { role: 'user', text: 'Later' },
      { role: 'assistant', calls: [call('s', 'e', '{}')] },
    ],
    2,
  );
  expect(made).toMatchObject({ prompt: `Use ${MASK}`, history: [{ role: 'user', text: 'A note' }] });
  expect(made.text).toContain('[{"tool":"a","arguments":{"n":12345678901234567890}},{"tool":"c"},{"tool":"d"}]');
  expect(made.leftOut).toEqual(['the call of b on t', 'the argument key, which holds a secret']);
});

test('an edit finds its case though it has moved, and leaves comments and a hidden value alone', () => {
  const own = { prompt: `Use ${SECRET}`, calls: [] };
  const file = fileWith(`${JSON.stringify(silent('new'))},\n// Why.\n${JSON.stringify(own)}`);
  putCase(file, { ...secrets.hide(own), forbid: ['x'] }, secrets, placeOf(own));
  expect(EVALS.read(file).value.cases).toEqual([silent('new'), { ...own, forbid: ['x'] }]);
  expect(() => removeCase(file, placeOf(own, 1))).toThrow('changed or removed');
  removeCase(file, placeOf(silent('new')));
  expect(fs.readFileSync(file, 'utf8')).toContain('// Why.');
  removeCase(file, placeOf({ ...own, forbid: ['x'] }));
  expect(fs.existsSync(file)).toBe(false);
});

test('what would spoil a file, or write a secret, is refused', () => {
  const file = fileWith(JSON.stringify(silent('a')));
  const before = fs.readFileSync(file, 'utf8');
  expect(() => putCase(file, { prompt: 'b', answerContains: SECRET }, secrets)).toThrow('cannot expect a secret');
  expect(() => putCase(file, { prompt: 'b' }, secrets)).toThrow('needs "calls"');
  expect(() => createEval(file, 's', silent('b'), secrets)).toThrow('already');
  expect(fs.readFileSync(file, 'utf8')).toBe(before);
});

test('a run that failed before its first trial hides no earlier result', () => {
  const run = (id, trials, failure?) => ({ id, model: { id: 'm' }, cases: [{ trials }], failure });
  expect(latestRuns([run('c', 0, 'down'), run('b', 5), run('a', 5)])).toMatchObject([{ id: 'b', failure: 'down' }]);
});
