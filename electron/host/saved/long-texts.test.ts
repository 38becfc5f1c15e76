import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../e2e/support/disk.ts';
import { Secrets } from '../secrets/secrets.ts';
import { applyEdit } from './editing.ts';
import { SAVED_CALLS } from './files.ts';
import { setIgnored, writeSnapshots } from './writing.ts';

const withSteps = (steps: string) => `{ "version": 1, "server": "s", "steps": [\n${steps}\n] }`;

test('what looks like a comment in a text stays, and one that never ends is an error', () => {
  const read = String.raw`a://b/*c*/ \" // d`;
  expect(SAVED_CALLS.parse(withSteps(`/* " */ { "read": "${read}" } // "`)).value.steps).toEqual([
    { read: 'a://b/*c*/ " // d' },
  ]);
  expect(SAVED_CALLS.parse(`${withSteps('{ "tool": "a" }')} /* more`).problem).toMatchObject({ line: 3 });
  expect(SAVED_CALLS.parse(withSteps('{ "tool": "a", "expect": { "withinMs": 1/**/2 } }')).problem).toBeDefined();
});

test('an edit leaves the other long snapshots as they are written, with their comments', async () => {
  const rows = Array.from({ length: 1000 }, (_, id) => ({ id, text: '} "$&" {' }));
  const snapshot = `{ /* } */ "rows": ${JSON.stringify(rows)} }`;
  const file = path.join(scratchFolder(), 'a.call.json');
  const steps = ['a', 'b', 'c', 'd'].map((tool) => `{ "tool": "${tool}", "expect": { "snapshot": ${snapshot} } }`);
  fs.writeFileSync(file, withSteps(steps.join(',\n')));
  await writeSnapshots(file, new Map([[0, { rows: [] }]]), new Secrets());
  setIgnored(file, 1, '/rows/*/text', true);
  applyEdit(file, { type: 'remove', at: { section: 'steps', index: 2 } }, { folder: '/', hide: (value) => value });
  expect(SAVED_CALLS.valueIn(file).steps).toEqual([
    { tool: 'a', expect: { snapshot: { rows: [] } } },
    { tool: 'b', expect: { ignore: ['/rows/*/text'], snapshot: { rows: rows.map(({ id }) => ({ id })) } } },
    { tool: 'd', expect: { snapshot: { rows } } },
  ]);
  expect(fs.readFileSync(file, 'utf8')).toContain(snapshot);
});
