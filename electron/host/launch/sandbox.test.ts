import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../paths.ts';
import { canConfine, describeSandbox } from './preview.ts';
import { denialIn } from './sandbox.ts';
import { credentialStores } from './sandbox-stores.ts';

const rules = { filesystem: { allowWrite: ['/no/such.log'], denyWrite: ['/kept'], denyRead: ['/private'] } };

test.skipIf(!canConfine()).each([
  [
    "EROFS: read-only file system, open 'out/a'",
    { kind: 'write', target: '/home/me/out/a', allowance: '/home/me/out' },
  ],
  ["OSError: [Errno 30] Read-only file system: '/kept/a'", { kind: 'write', target: '/kept/a', allowance: undefined }],
  ['sh: 1: cannot create /srv/a: Read-only file system', { kind: 'write', target: '/srv/a', allowance: '/srv' }],
  ["EPERM: operation not permitted, open '/private/a'", { kind: 'read', target: '/private/a' }],
  [
    "EROFS: read-only file system, open '/no/such.log'",
    { kind: 'write', target: '/no/such.log', absent: '/no/such.log' },
  ],
  ["ENOENT: no such file or directory, open '/elsewhere'", undefined],
])('%s', (text, denial) => {
  expect(denialIn(text, rules, '/home/me')).toEqual(denial);
});

test.skipIf(!canConfine())('a read in a store is explained only if the file is there, with the least to allow', () => {
  const home = fs.realpathSync(scratchFolder());
  vi.stubEnv('HOME', home);
  onTestFinished(() => void vi.unstubAllEnvs());
  fs.mkdirSync(`${home}/.ssh`);
  for (const file of ['.ssh/known_hosts', 'key']) fs.writeFileSync(`${home}/${file}`, '');
  fs.symlinkSync(`${home}/key`, `${home}/.ssh/linked`);
  const missing = (file, filesystem = {}) => denialIn(`ENOENT: no such file, open '${file}'`, { filesystem }, home);
  const target = `${home}/.ssh/known_hosts`;
  expect(missing(target)).toEqual({ kind: 'read', target, allowance: target });
  expect(missing('.ssh/linked').allowance).toBe(`${home}/.ssh`);
  expect(missing('.ssh/absent')).toBeUndefined();
  expect(missing(target, { denyRead: [`${home}/.ssh`] })).toEqual({ kind: 'read', target });
});

test.skipIf(!canConfine())(
  'stores are found on both systems and where variables move them, but never all of home',
  () => {
    const env = {
      HOME: '/h',
      XDG_CONFIG_HOME: '/c',
      KUBECONFIG: '/k/a:/k/b',
      GNUPGHOME: '/h',
      HISTFILE: '/dev/null',
      NETRC: '',
    };
    const names = credentialStores(env, '/data').map(({ name }) => name);
    const expected = ['/data', '/c/gh', '/h/.config/gh', '/k/b', '/h/Library/Application Support/Microsoft Edge'];
    expect(names).toEqual(expect.arrayContaining(expected));
    expect(names.filter((name) => ['/h', '/dev/null', '.'].includes(name))).toEqual([]);
  },
);

test('the trust question names what is hidden and what is allowed, and on Windows that nothing is', () => {
  const allowing = { filesystem: { allowRead: ['/h/.aws'] } };
  expect(describeSandbox(allowing, 'linux')).toMatch(/not the usual stores of credentials.*\nMay also read \/h\/.aws/);
  expect(describeSandbox(allowing, 'win32')).toContain('runs unconfined');
});
