import { expect, test } from 'vitest';
import { MASK } from '../config/secrets.ts';
import { linesOf, steadyText } from './recording.ts';

const typing = (at, text, more = {}) => ({ at, field: 0, action: { fill: 'Find', with: text }, ...more });
const click = (at, name = 'Go') => ({ at, action: { click: name } });
const call = (at, called, isReadOnly, values = {}) => ({ at, called, isReadOnly, arguments: values });
const actionsOf = (gestures, deeds = [], removed = []) =>
  linesOf({ gestures, deeds, removed }).map(({ action }) => action);

test('typing is one fill, followed only by the call for all of it', () => {
  const deeds = [call(11, 'find', true, { q: 'a' }), call(21, 'find', true, { q: 'ab', id: '7' })];
  expect(actionsOf([{ ...click(5, 'Find'), field: 0 }, typing(10, 'a'), typing(20, 'ab')], deeds)).toEqual([
    { fill: 'Find', with: 'ab' },
    { called: 'find', arguments: { q: 'ab' } },
  ]);
});

test('a check between two keys keeps both, and Tab stays only where a key needs it', () => {
  const [tab, see] = [{ press: 'Tab' }, { see: 'One' }];
  const gestures = [typing(1, 'a'), { at: 2, action: see }, typing(3, 'ab'), { at: 4, action: tab }, click(5)];
  expect(actionsOf([...gestures, { at: 6, action: tab }, { at: 7, action: { press: 'x' } }])).toEqual([
    { fill: 'Find', with: 'a' },
    see,
    { fill: 'Find', with: 'ab' },
    { click: 'Go' },
    tab,
    { press: 'x' },
  ]);
});

test("a timer's read-only calls are left out, and any other is named once", () => {
  const deeds = [
    call(1, 'load', true),
    call(2, 'start', false),
    call(9000, 'poll', true),
    call(9001, 'log', false),
    call(9002, 'log', false),
  ];
  expect(actionsOf([click(10)], deeds)).toEqual([{ called: 'start' }, { click: 'Go' }, { called: 'log' }]);
});

test('what follows from a removed or unrecorded click goes with it', () => {
  const [gestures, deeds] = [
    [click(10), { at: 20, problem: 'No name.' }],
    [call(11, 'one', false), { at: 21, said: 'Hi' }],
  ];
  expect(actionsOf(gestures, deeds, [linesOf({ gestures, deeds, removed: [] })[0].key])).toEqual([undefined]);
});

test('what was typed and will not be typed again is not expected of the App', () => {
  const deeds = [call(21, 'find', true, { q: 'a' }), { at: 22, said: 'Find a' }];
  const expected = [{ click: 'Go' }, { called: 'find' }];
  expect(actionsOf([{ at: 10, problem: 'No name.' }, click(20)], deeds)).toEqual([undefined, ...expected]);
  expect(actionsOf([typing(10, 'a'), click(20)], deeds, ['10 fill,with'])).toEqual(expected);
});

test('a password is in no line, even once it has been typed over or its line removed', () => {
  const secret = { isPassword: true };
  const gestures = [
    typing(1, 'plum', secret),
    { at: 2, action: { see: 'You typed plum' } },
    typing(3, 'plum', { field: 1 }),
  ];
  const deeds = [call(4, 'sign_in', false, { pin: 'plum' }), { at: 5, said: 'My PIN is plum' }];
  expect(actionsOf(gestures, deeds)).toEqual([
    { fill: 'Find', with: MASK },
    { see: 'You typed' },
    { fill: 'Find', with: MASK },
    { called: 'sign_in' },
    { said: 'My PIN is' },
  ]);
  const cleared = [typing(1, 'pl', secret), typing(2, 'plum', secret), typing(3, '', secret)];
  expect(JSON.stringify(actionsOf(cleared, deeds, ['1 fill,with']))).not.toContain('plum');
});

test.each([
  ['3 orders', '3 orders'],
  ['Saved at 10:42:07 PM', 'Saved at'],
  ['2027-01-04T18:00:00.000Z', ''],
  ['Order 9f1c2e7a-77b0-4d2e-9c55-0a1b2c3d4e5f was sent', 'was sent'],
  ['Total: 12.50', 'Total: 12.50'],
])('the steady part of "%s"', (text, steady) => expect(steadyText(text)).toBe(steady));
