// Fails if an import runs against the layers: node build/layers.mjs
// Biome does the checking. It has no notion of an order, so its rules are written here from the lists.

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** From the bottom. A part may import only those that come before it. */
const LAYERS = {
  renderer: `
    host ui editor form window viewers
    sign-in config gallery traffic hosts report server questions apps chat skills item saved evals tree
    shell main.tsx`,
  'electron/host': `
    hash.ts waiting.ts paths.ts services.ts storage secrets traffic transports protocol hosts
    config auth launch approvals models servers runs skills as-host real-hosts
    editing gallery chat apps player saved evals contracts checks tap recordings kept
    host.ts`,
};

process.chdir(path.resolve(import.meta.dirname, '..'));

/** @param {string} root */
const sourcesIn = (root) =>
  fs
    .readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((file) => /(?<!\.test)\.tsx?$/.test(file))
    .map((file) => file.split(path.sep));

/** The rule for one file, which is given as the segments of its path below the root.
 * @type {(root: string, layers: string[], segments: string[]) => object} */
function ruleFor(root, layers, segments) {
  const [layer = ''] = segments;
  if (!layers.includes(layer)) {
    console.error(`${root}/${segments.join('/')} is in no layer. Give ${layer} a place in build/layers.mjs.`);
    process.exit(1);
  }
  const toRoot = '../'.repeat(segments.length - 1) || './';
  const patterns = layers.slice(layers.indexOf(layer) + 1).map((higher) => ({
    group: [toRoot + higher, `${toRoot}${higher}/**`],
    message: `${layer} is below ${higher}. Move what both need down, or pass it in as an argument.`,
  }));
  return {
    includes: [`**/${root}/${segments.join('/')}`],
    linter: { rules: { style: { noRestrictedImports: { level: 'error', options: { patterns } } } } },
  };
}

const overrides = Object.entries(LAYERS).flatMap(([root, layers]) =>
  sourcesIn(root).map((segments) => ruleFor(root, layers.trim().split(/\s+/), segments)),
);
const folder = fs.mkdtempSync(path.join(tmpdir(), 'layers-'));
fs.writeFileSync(path.join(folder, 'biome.json'), JSON.stringify({ overrides }));
const lint = ['lint', `--config-path=${folder}`, '--only=style/noRestrictedImports', ...Object.keys(LAYERS)];
const { status } = spawnSync(process.execPath, ['node_modules/@biomejs/biome/bin/biome', ...lint], {
  stdio: 'inherit',
});
fs.rmSync(folder, { recursive: true });
process.exit(status ?? 1);
