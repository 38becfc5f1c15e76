import fs from 'node:fs';
import path from 'node:path';
import pixelmatch from 'pixelmatch';
import { PNG } from 'pngjs';
import { Fault } from '#shared/failure.ts';
import { formatCount } from '#shared/format.ts';
import type { PictureMismatch } from '#shared/saved/outcome.ts';
import { writeWholeSync } from '../storage/writing.ts';

const besides = (file: string) => ({
  actual: file.replace(/\.png$/, '.new.png'),
  difference: file.replace(/\.png$/, '.diff.png'),
});

/** A project's link must not lead a picture into another file. */
function write(file: string, png: Buffer): void {
  if (fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) fs.rmSync(file);
  writeWholeSync(file, png);
}

function read(file: string): PNG {
  try {
    return PNG.sync.read(fs.readFileSync(file));
  } catch {
    throw new Fault('configuration', `${path.basename(file)} is not a PNG. Remove it, and take it again.`);
  }
}

/** The bytes of a picture, and never of another file that has come to stand in its place. */
export function pngIn(file: string): Buffer {
  const bytes = fs.statSync(file, { throwIfNoEntry: false })?.isFile() ? fs.readFileSync(file) : undefined;
  if (bytes?.toString('latin1', 1, 4) === 'PNG') return bytes;
  throw new Fault('configuration', `${path.basename(file)} is no longer there. Run the saved call again.`);
}

function padded(picture: PNG, width: number, height: number): Buffer {
  const larger = new PNG({ width, height });
  PNG.bitblt(picture, larger, 0, 0, picture.width, picture.height, 0, 0);
  return larger.data;
}

/** Where they differ, the new picture and the difference are left beside the old one. Smoothed edges do not count. */
export function comparePicture(file: string, taken: Buffer, tolerance = 0): PictureMismatch | undefined {
  const { actual, difference } = besides(file);
  for (const left of [actual, difference]) fs.rmSync(left, { force: true });
  if (!fs.existsSync(file)) {
    write(actual, taken);
    return { file, actual, reason: 'is not there yet' };
  }
  const [old, now] = [read(file), PNG.sync.read(taken)];
  const [width, height] = [Math.max(old.width, now.width), Math.max(old.height, now.height)];
  const marked = new PNG({ width, height });
  const differing = pixelmatch(padded(old, width, height), padded(now, width, height), marked.data, width, height);
  const isSameSize = old.width === now.width && old.height === now.height;
  if (differing <= tolerance * width * height && (isSameSize || tolerance > 0)) return undefined;
  write(actual, taken);
  write(difference, PNG.sync.write(marked));
  const reason = isSameSize
    ? `differs in ${formatCount(differing)} pixels`
    : `is ${old.width}x${old.height}, and the App is now ${now.width}x${now.height}`;
  return { file, actual, difference, reason };
}

/** The new picture becomes the one to compare with. */
export function acceptPicture({ file }: Pick<PictureMismatch, 'file'>): void {
  const { actual, difference } = besides(file);
  fs.renameSync(actual, file);
  fs.rmSync(difference, { force: true });
}
