import { expect, test } from 'vitest';
import GENERATED from '../../e2e/fixtures/sdk-schemas.json';
import { nearestName } from '../nearest-name.ts';
import { describeUnknown, unknownArguments, withArgumentMoved } from './unknown-arguments.ts';

const [string, number] = [{ type: 'string' }, { type: 'number' }];
const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const found = (schema, given) =>
  unknownArguments(schema, given).map(({ parent, name, meant }) => `${[...parent, name].join('.')}>${meant ?? ''}`);

test.each([
  ['prority', 'priority'],
  ['ttile', 'title'],
  ['due_date', 'dueDate'],
  ['add', 'add_task'],
  ['task_add', 'add_task'],
  ['desc', 'description'],
  ['id', 'taskId'],
  ['colour', undefined],
  ['x', undefined],
])('%s is taken for %s', (given, meant) => {
  expect(nearestName(given, ['title', 'priority', 'dueDate', 'add_task', 'description', 'taskId', 'y'])).toBe(meant);
});

test('what was meant is alike, or the one missing property of that type', () => {
  const schema = object({ title: string, priority: string, size: number }, { required: ['title'] });
  expect(found(schema, { text: 'a', prority: 'high', count: 1, on: true })).toEqual([
    'text>title',
    'prority>priority',
    'count>size',
    'on>',
  ]);
  expect(found(object({ a: string, b: string }), { text: 'a' })).toEqual(['text>']);
  expect(found(schema, { title: 'a', titel: true, constructor: true })).toEqual(['titel>', 'constructor>']);
});

test.each([
  object({ a: string }, { additionalProperties: true }),
  object({ a: string }, { additionalProperties: {} }),
  object({ a: string }, { unevaluatedProperties: string }),
  object({ a: string }, { patternProperties: { '^o': string }, additionalProperties: false }),
  object({ a: string }, { dependentSchemas: { a: object({ other: string }) } }),
  object({ a: string }, { $ref: 'https://schemas.invalid/more' }),
  { allOf: [object({ a: string }), object({ other: string })] },
  { anyOf: [object({ a: string }), object({ other: string })] },
  object({}),
  { type: 'object' },
  undefined,
])('%j has no unknown argument', (schema) => {
  expect(found(schema, { a: 'a', other: 'b' })).toEqual([]);
});

test.each(['rmcp', 'python', 'spring'])("%s's schema is followed into lists and the chosen variant", (sdk) => {
  const given = { customer: { nmae: 'Ada' }, lines: [{ sku: 'a', quantty: 1 }], payment: { kind: 'card', code: 1 } };
  expect(found(GENERATED[sdk], given).map((one) => one.replace(/code>.*/, 'code'))).toEqual([
    'customer.nmae>name',
    'lines.0.quantty>quantity',
    'payment.code',
  ]);
});

test('it is named, and its value moved or dropped', () => {
  const given = { rows: [{}, { prority: 1, z: 2 }] };
  const [unknown] = unknownArguments(object({ rows: { items: object({ priority: number, z: number }) } }), given);
  expect(describeUnknown(unknown, 'add')).toBe(
    'rows.1.prority is not an argument of add. Did you mean rows.1.priority?',
  );
  expect(JSON.stringify(withArgumentMoved(given, unknown))).toBe('{"rows":[{},{"priority":1,"z":2}]}');
  expect(withArgumentMoved(given, { ...unknown, meant: undefined })).toEqual({ rows: [{}, { z: 2 }] });
});
