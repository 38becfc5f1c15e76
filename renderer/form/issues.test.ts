import { expect, test } from 'vitest';
import { checkSchema } from '../../electron/host/checks/schema.ts';
import { describeIssues } from './issues.ts';

test.each([
  [{ maximum: 9 }, 10, 'a must be at most 9'],
  [{ exclusiveMinimum: 0, multipleOf: 5 }, -1, 'a must be more than 0 and must be a multiple of 5'],
  [{ type: 'integer' }, 1.5, 'a must be a whole number'],
  [{ type: ['string', 'boolean', 'null'] }, 1, 'a must be a string or true or false or null'],
  [{ const: 'string' }, 1, 'a must be "string"'],
  [{ format: 'email' }, 'ada', 'a must be a valid email, as in name@example.com'],
  [{ uniqueItems: true }, [1, 1], 'a must not have the same item twice'],
  [{ oneOf: [{ minimum: 0 }, { maximum: 9 }] }, 1, 'a must fit exactly one of its variants'],
  [{ items: { required: ['b/c'] } }, [{}], 'a[0].b/c is required'],
])('what breaks %j is said in plain words', (schema, a, said) => {
  const { issues } = checkSchema(JSON.stringify({ properties: { a: schema } }), JSON.stringify({ a }));
  expect(describeIssues(issues)).toEqual([said]);
});
