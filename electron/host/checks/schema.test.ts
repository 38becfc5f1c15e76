import { expect, test } from 'vitest';
import { checkSchema } from './schema.ts';

const check = (schema, value) => checkSchema(JSON.stringify(schema), JSON.stringify(value));

test.each([
  ['http://json-schema.org/draft-04/schema#', { minimum: 1, exclusiveMinimum: true }, 1],
  ['http://json-schema.org/draft-07/schema#', { items: [{ type: 'string' }] }, [1]],
  ['https://json-schema.org/draft/2019-09/schema', { dependentRequired: { a: ['b'] } }, { a: 1 }],
  [undefined, { prefixItems: [{ type: 'string' }] }, [1]],
])('the dialect %s is applied', ($schema, schema, value) => {
  expect(check({ $schema, ...schema }, value).issues).toHaveLength(1);
});

test('a union reports what can be acted on', () => {
  expect(check({ anyOf: [{ type: 'integer' }, { type: 'null' }] }, 'a').issues).toEqual([
    { pointer: '', message: 'must be integer' },
  ]);
  expect(check({ anyOf: [{ type: 'integer' }, { type: 'boolean' }] }, 'a').issues[0].message).toBe(
    'must be integer or must be boolean',
  );
});

test.each([
  [{ $ref: 'https://schemas.invalid/a' }, 'resolve reference'],
  [{ pattern: '^(a+)+$' }, 'took more than'],
  [{ $ref: '#' }, 'call stack'],
])('%j is reported, and blames no value', (schema, problem) => {
  expect(check(schema, `${'a'.repeat(60)}!`)).toEqual({ issues: [], schemaProblem: expect.stringContaining(problem) });
});
