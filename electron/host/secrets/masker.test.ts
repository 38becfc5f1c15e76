import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Masker } from './masker.ts';

test('a secret is masked as it is, in JSON, in JSON within JSON, and in an address', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', minLength: 2 }), (middle) => {
      const secret = `Zq${middle}qZ9`;
      const masker = new Masker();
      masker.add(secret);
      const spellings = [
        secret,
        JSON.stringify(secret),
        JSON.stringify(JSON.stringify(secret)),
        encodeURIComponent(secret),
      ];
      for (const spelling of spellings) expect(masker.mask(`<${spelling}>`)).toMatch(/^<["\\]*•+["\\]*>$/);
    }),
  );
});

test('inherited tokens are masked, and ordinary variables are not', () => {
  const masker = new Masker();
  masker.addEnvironment({ GITHUB_TOKEN: 'ghp_abcdef', KEYMAP: 'swedish', SSH_AUTH_SOCK: '/run/agent' });
  expect(masker.mask('ghp_abcdef swedish /run/agent')).toBe('•••••• swedish /run/agent');
});
