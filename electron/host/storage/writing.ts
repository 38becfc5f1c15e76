import fs from 'node:fs';
import path from 'node:path';
import { codeOf, Fault, messageOf } from '#shared/failure.ts';

const LOCK = { staleMs: 5000, pauseMs: 5, patienceMs: 15_000, refusalPatienceMs: 25 };

const CAUSES: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'your disk quota is used up',
  EISDIR: 'it is a folder',
};

const unwritable = (file: string, error: unknown) =>
  new Fault('workbench', `${file} cannot be written: ${CAUSES[codeOf(error)] ?? messageOf(error)}.`);

/** Where a path leads through its links, even if nothing is there yet. */
export function realPath(file: string): string {
  try {
    return fs.realpathSync(file);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' || path.dirname(file) === file) return file;
    const folder = realPath(path.dirname(file));
    const isLink = fs.lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
    return isLink ? realPath(path.resolve(folder, fs.readlinkSync(file))) : path.join(folder, path.basename(file));
  }
}

function lock(file: string): (() => void) | undefined {
  // Loaded late, since most commands write nothing.
  const { lockSync }: typeof import('proper-lockfile') = require('proper-lockfile');
  for (let waited = 0; waited < LOCK.patienceMs; waited += LOCK.pauseMs) {
    try {
      fs.mkdirSync(path.dirname(file), { recursive: true });
      return lockSync(file, { realpath: false, stale: LOCK.staleMs });
    } catch (error) {
      // Windows refuses a lock for a moment, while the last one is being removed.
      if (codeOf(error) !== 'ELOCKED' && waited >= LOCK.refusalPatienceMs) return undefined;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, LOCK.pauseMs);
    }
  }
  throw new Fault('workbench', `${file} cannot be written: another process holds ${file}.lock.`);
}

/** Keeps other processes from changing a file meanwhile. Where no lock can be made, the write itself will say why. */
export function withLock<Value>(file: string, work: () => Value): Value {
  const release = lock(realPath(file));
  try {
    return work();
  } finally {
    release?.();
  }
}

/** A file beside the real one, which takes its place, its owner and its permissions once it is whole. */
export function replacementFor(file: string, name: string = crypto.randomUUID()) {
  const real = realPath(file);
  const old = fs.existsSync(file) ? fs.statSync(file) : undefined;
  // A device or a pipe, such as /dev/stdout, is written to and never replaced.
  if (old && !old.isFile()) return { path: file, options: {}, commit() {}, discard() {} };
  const temporary = path.join(path.dirname(real), `.${name}.tmp`);
  return {
    path: temporary,
    options: { mode: old?.mode, flush: true },
    commit() {
      if (old && process.getuid?.() === 0) fs.chownSync(temporary, old.uid, old.gid);
      if (old) fs.chmodSync(temporary, old.mode);
      fs.renameSync(temporary, real);
    },
    discard: () => fs.existsSync(temporary) && fs.rmSync(temporary),
  };
}

/** Writes all of it, or leaves the earlier file as it was. */
export function writeWholeSync(file: string, content: string | Uint8Array): void {
  const replacement = replacementFor(file);
  try {
    fs.mkdirSync(path.dirname(replacement.path), { recursive: true });
    fs.writeFileSync(replacement.path, content, replacement.options);
    replacement.commit();
  } catch (error) {
    replacement.discard();
    throw unwritable(file, error);
  }
}

/** The same, for what may be large. */
export async function writeWhole(file: string, content: string | Uint8Array | AsyncIterable<string>): Promise<void> {
  const replacement = replacementFor(file);
  try {
    await fs.promises.writeFile(replacement.path, content, replacement.options);
    replacement.commit();
  } catch (error) {
    replacement.discard();
    throw unwritable(file, error);
  }
}
