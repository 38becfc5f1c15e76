import { expect, test } from 'vitest';
import { fitFrame } from './fit.ts';

const room = { width: 640, height: 350 };
const phone = { width: 390, height: 700 };

test.for([
  ['inline', {}, { width: 640, height: undefined, zoom: 1 }],
  ['inline', { width: 1280 }, { width: 1280, height: undefined, zoom: 0.5 }],
  ['inline', phone, { ...phone, zoom: 0.5 }],
  ['inline', { width: 100, height: 100 }, { width: 100, height: 100, zoom: 1 }],
  ['fullscreen', {}, { ...room, zoom: 1 }],
  ['fullscreen', phone, { ...phone, zoom: 0.5 }],
  ['pip', {}, { width: 420, height: 350, zoom: 1 }],
  ['pip', phone, { width: 390, height: 360, zoom: 0.97 }],
])('%s in the viewport %j', ([mode, viewport, fitted]) => {
  expect(fitFrame(mode, viewport, room)).toEqual(fitted);
});

test('a stage with no room still has a zoom', () => {
  expect(fitFrame('inline', {}, { width: 0, height: 0 }).zoom).toBeGreaterThan(0);
});
