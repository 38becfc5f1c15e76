import { expect, test } from 'vitest';
import { canConfine, denialIn } from './sandbox.ts';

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
