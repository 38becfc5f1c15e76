import { expect, test } from 'vitest';
import { Keychain } from './keychain.ts';

/** A store with the limit that Windows has. The end-to-end tests use a real keyring. */
function smallStore() {
  const entries = new Map();
  const open = async (account) => ({
    getPassword: async () => entries.get(account),
    deleteCredential: async () => entries.delete(account),
    async setPassword(value) {
      if (Buffer.byteLength(value, 'utf16le') > 2560 || !value.isWellFormed()) throw new Error('refused');
      entries.set(account, value);
    },
  });
  return { entries, open };
}

test.each(['', 'short', `a${'😀'.repeat(3000)}\n`])(
  'a secret of any length is stored in parts that fit',
  async (secret) => {
    const { entries, open } = smallStore();
    await new Keychain('n', open).set('k', 'x'.repeat(9000));
    expect(await new Keychain('n', open).set('k', secret)).toBe(true);
    expect(await new Keychain('n', open).get('k')).toBe(secret);
    expect([...entries.values()].join()).not.toContain('xx');
    await new Keychain('n', open).delete('k');
    expect(entries.size).toBe(0);
  },
);
