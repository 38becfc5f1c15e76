import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { notesHost } from '../../e2e/support/notes.ts';
import { checkSaving, saveCall } from './save-option.ts';

const read = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

test.each(['data', 'text uuid'])('commands build the same flow of %s from the file alone', async (style) => {
  const { host, saved, status, record } = notesHost(style);
  const cwd = vi.spyOn(process, 'cwd').mockReturnValue(host.place.project);
  const told = [];
  const save = (name, answered) => saveCall(name, answered, host.server, { earlier: [] });
  const runIds = await record(async (answered) => void told.push(await save('typed', answered)));
  const failed = await host.call('get_note', { id: 99 });
  for (const name of ['../out', 'a/b', 'a\\b', '', '..'])
    await expect(save(name, failed)).rejects.toThrow('cannot be the name');
  expect(await save('wrong', failed)).toContain('so the test expects that error');
  expect(() => checkSaving('fine', ['id'])).toThrow('is not a JSON Pointer');
  cwd.mockRestore();
  expect(told[1]).toMatch(/step 2 of .*typed.call.json.\nLinked id to the answer of step 1/);
  const file = await saved.save({ runIds, name: 'whole' });
  expect(read(file.replace('whole', 'typed'))).toEqual(read(file));
  expect(await status()).toBe('passed');
});
