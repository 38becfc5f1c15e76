import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '#shared/settings.ts';
import { Network } from '../transports/network.ts';
import { loadIcon, rankIcons } from './icons.ts';

const sources = [
  'data:,a',
  'file:///a.png',
  'https://a.example/i.png',
  'https://a.example:8443/i.png',
  'https://b.example/i.png',
];
const allowed = (definition) =>
  rankIcons(
    sources.map((src) => ({ src })),
    definition,
  ).map(String);

const network = new Network(() => DEFAULT_SETTINGS);

test('an icon comes only from where its server may point', () => {
  expect(allowed({ transport: 'stdio' })).toEqual(['data:,a', 'file:///a.png']);
  expect(allowed({ transport: 'http', url: 'https://a.example/mcp' })).toEqual(['data:,a', 'https://a.example/i.png']);
});

test('the smallest that is wide enough comes first', () => {
  const icons = [16, 128, 48, 24].map((size) => ({ src: `data:,${size}`, sizes: [`${size}x${size}`] }));
  expect(rankIcons(icons, undefined).map(({ pathname }) => pathname)).toEqual([',48', ',128', ',24', ',16']);
});

test('an SVG is refused, whatever it calls itself', async () => {
  expect(await loadIcon([{ src: `data:image/png;base64,${btoa('<svg/>')}` }], undefined, network)).toBeUndefined();
  expect(await loadIcon([{ src: `data:;base64,${btoa('GIF89a')}` }], undefined, network)).toMatch(/^data:image\/gif/);
});
