import { expect, test } from 'vitest';
import * as z from 'zod';
import GENERATED from '../../../e2e/fixtures/sdk-schemas.json';
import { describeIssue } from '../../../shared/failure.ts';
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

test.each([
  ['rmcp', { payment: { kind: 'card' } }, '/payment/holder is required'],
  ['spring', { payment: { kind: 'voucher' } }, '/payment/code is required'],
  ['python', { payment: { kind: 'voucher', code: 'a' } }, '/payment/code must have at least 4 characters'],
  ['python', { payment: { kind: 'cash' } }, '/payment/kind must be one of "card", "voucher"'],
  ['fastmcp', { payment: { code: 1 } }, '/payment/code must be string'],
  ['rmcp', { handover: { locker: { number: -1 } } }, '/handover/locker/number must be >= 0'],
  ['rmcp', { shipping: 'slow' }, '/shipping must be one of "standard", "economy", "express"'],
  ['go', { lines: 'none' }, '/lines must be array or null'],
  ['python', { deliver_on: 'today' }, '/deliver_on must match format "date", as in 2026-07-28'],
  ['rmcp', { lines: [{ sku: '', quantity: 2 ** 32 }] }, '/lines/0/quantity must be an integer from 0 to 4294967295'],
])("%s's schema has one thing to say of %j", (sdk, part, said) => {
  expect(check(GENERATED[sdk], { customer: { name: 'Ada' }, lines: [], ...part }).issues.map(describeIssue)).toEqual([
    said,
  ]);
});

test('where no variant is nearer than another, their fields are not all said to be required', () => {
  const { issues } = check(GENERATED.fastmcp, { customer: { name: 'Ada' }, lines: [], payment: {} });
  expect(issues.map(describeIssue)).toEqual([
    '/payment/holder is required in one of the variants',
    '/payment/code is required in one of the variants',
  ]);
});

test.each([
  [z.iso.date(), 'tomorrow', '2026-07-28'],
  [z.iso.datetime(), '2026-01-01T10:00:00+02:00', '2026-07-28T09:30:00Z'],
  [z.iso.time(), 'noon', '09:30:00'],
])("zod's date or time is answered with an example, and not its pattern (%#)", (type, value, example) => {
  const [{ message }] = check(z.toJSONSchema(type), value).issues;
  expect(message).toMatch(new RegExp(`^must match [a-z" ]+, as in ${example}$`));
});

test('the largest uint64 fits its format', () => {
  expect(checkSchema('{"type":"integer","format":"uint64"}', '18446744073709551615')).toEqual({ issues: [] });
});

test.each([
  {},
  { $id: 'https://schemas.invalid/tree' },
  { $schema: 'http://json-schema.org/draft-04/schema#', id: 'urn:example:tree' },
])('a union within itself is explained, and hides nothing beside it, under %j', (head) => {
  const child = { anyOf: [{ $ref: '#' }, { $ref: '#/definitions/leaf' }] };
  const properties = { size: { type: 'integer' }, 'a/b %~': child };
  const schema = { ...head, type: 'object', properties, definitions: { leaf: { type: 'string' } } };
  expect(check(schema, { size: 'x', 'a/b %~': { 'a/b %~': { size: 'y' } } }).issues.map(describeIssue)).toEqual([
    '/size must be integer',
    '/a~1b %~0/a~1b %~0/size must be integer',
  ]);
});

test.each([
  [
    { oneOf: [{ type: 'string' }, { minimum: 0 }, { maximum: 9 }, { type: 'array' }] },
    'must match exactly one schema in oneOf',
  ],
  [{ anyOf: [false, { type: 'null' }] }, 'boolean schema is false'],
  [{ anyOf: [{ type: 'null' }] }, 'must match a schema in anyOf'],
])('%j still refuses a value', (schema, message) => {
  expect(check(schema, 1)).toEqual({ issues: [{ pointer: '', message }] });
});
