import { expect, test } from 'vitest';
import { breakingChanges } from './schema-changes.ts';

const withZones = (count: number) => ({
  type: 'object',
  properties: { zone: { oneOf: Array.from({ length: count }, (_, at) => ({ const: `z${at}`, title: `Zone ${at}` })) } },
});

test('of hundreds of titled constants, only one that is gone breaks a caller', () => {
  expect(breakingChanges(withZones(600), withZones(601), 'input')).toEqual([]);
  expect(breakingChanges(withZones(600), withZones(599), 'input')).toEqual([
    { code: 'narrowed-enum', pointer: '/zone', message: 'It no longer takes "z599".' },
  ]);
});
