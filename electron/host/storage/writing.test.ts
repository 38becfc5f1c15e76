import { execFile, execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { build } from 'vite';
import { expect, test } from 'vitest';
import { fillDisk, scratchFolder, testOnLinux } from '../../../e2e/support/disk.ts';
import { editTextFile } from './text-file.ts';
import { writeWhole, writeWholeSync } from './writing.ts';

const read = (file) => fs.readFileSync(file, 'utf8');
const from = (module) => JSON.stringify(path.resolve(import.meta.dirname, module));

const WRITER = `
  import { Trust } from ${from('../launch/trust.ts')};
  import { SAVED_CALLS } from ${from('../saved/files.ts')};
  import { StateFile } from ${from('state-file.ts')};
  import { editTextFile } from ${from('text-file.ts')};
  const [number, file] = process.argv.slice(2);
  const stateFile = (name) => new StateFile(name, (_, failure) => console.error(failure));
  for (let round = 0; round < 5; round++) {
    editTextFile(file, (text) => text + 'x');
    stateFile('counts.json').update('all', (count = 0) => count + 1);
    new Trust(stateFile('trust.json')).grant('server ' + round, number);
    for (let name = 0; !SAVED_CALLS.create('mcp-calls/' + name + '.call.json', { server: 'server', steps: [{ tool: number }] }); name++);
  }`;

testOnLinux(
  'ten processes change the same files, half of them through a link, and lose nothing',
  async () => {
    const [outDir, project] = [scratchFolder(), scratchFolder()];
    const inProject = (name) => path.join(project, name);
    const ssr = path.join(outDir, 'writer.js');
    fs.writeFileSync(ssr, WRITER);
    await build({
      logLevel: 'error',
      ssr: { noExternal: true },
      resolve: { mainFields: ['module', 'main'] },
      environments: { ssr: { resolve: { mainFields: ['module', 'main'] } } },
      build: { ssr, outDir, emptyOutDir: false, rolldownOptions: { output: { format: 'cjs' } } },
    });
    fs.symlinkSync('real.txt', inProject('link.txt'));
    const numbers = [...'0123456789'];
    const outputs = await Promise.all(
      numbers.map((number) =>
        promisify(execFile)(
          process.execPath,
          [path.join(outDir, 'writer.cjs'), number, number % 2 ? 'link.txt' : 'real.txt'],
          {
            cwd: project,
          },
        ),
      ),
    );
    expect(outputs.map(({ stderr }) => stderr).join('')).toBe('');
    expect(read(inProject('real.txt'))).toHaveLength(50);
    expect(fs.readlinkSync(inProject('link.txt'))).toBe('real.txt');
    expect(JSON.parse(read(inProject('counts.json'))).entries).toEqual({ all: 50 });
    const trusted = Object.values(JSON.parse(read(inProject('trust.json'))).entries);
    expect(trusted.map((fingerprints) => fingerprints.sort())).toEqual(Array(5).fill(numbers));
    expect(fs.readdirSync(inProject('mcp-calls'))).toHaveLength(51);
    expect(fs.readdirSync(project)).toEqual(['counts.json', 'link.txt', 'mcp-calls', 'real.txt', 'trust.json']);
  },
  60_000,
);

test('the lock of a process that died is taken over, and an edit that fails leaves none', () => {
  const folder = scratchFolder();
  const file = path.join(folder, 'mcp.json');
  fs.mkdirSync(`${file}.lock`);
  fs.utimesSync(`${file}.lock`, 1, 1);
  editTextFile(file, () => 'kept');
  expect(() => editTextFile(file, JSON.parse)).toThrow(SyntaxError);
  expect([fs.readdirSync(folder), read(file)]).toEqual([['mcp.json'], 'kept']);
});

for (const write of [writeWhole, writeWholeSync]) {
  testOnLinux(`${write.name}: with room for only a part, the earlier file stays`, async () => {
    const folder = scratchFolder();
    const file = path.join(folder, 'report.xml');
    fs.writeFileSync(file, 'earlier');
    fillDisk(100);
    await expect(async () => write(file, 'x'.repeat(200))).rejects.toThrow(`${file} cannot be written`);
    expect([fs.readdirSync(folder), read(file)]).toEqual([['report.xml'], 'earlier']);
  });

  testOnLinux(`${write.name}: a link, a file's permissions and a pipe stay what they are`, async () => {
    const folder = scratchFolder();
    const [link, real, pipe] = ['link', 'real', 'pipe'].map((name) => path.join(folder, name));
    fs.symlinkSync('real', link);
    await write(link, 'first');
    fs.chmodSync(real, 0o660);
    await write(link, 'second');
    expect([read(real), fs.statSync(real).mode & 0o777, fs.readlinkSync(link)]).toEqual(['second', 0o660, 'real']);

    execFileSync('mkfifo', [pipe]);
    const reading = promisify(execFile)('cat', [pipe]);
    await write(pipe, 'through');
    expect((await reading).stdout).toBe('through');
  });
}
