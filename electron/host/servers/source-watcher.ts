import fs from 'node:fs';
import path from 'node:path';
import { watch } from 'chokidar';
import { fdir } from 'fdir';
import picomatch from 'picomatch';
import { SAVED_FOLDER } from '#shared/saved/format.ts';
import { isInside } from '../paths.ts';

/** A build touches several files, and should cause one restart. An editor's save of one file need not wait for that. */
const QUIET_MS = { afterOne: 20, afterMany: 100 };
const NO_SOURCES = ['node_modules', '.git', '.venv', '__pycache__', SAVED_FOLDER];

interface Sources {
  globs: string[];
  folder: string;
  /** The start of such a server writes files, which must not restart it. */
  isCompiled: boolean;
}

/** Where Cargo and Maven build. Anywhere else, "target" is a name like any other. */
const isBuildOutput = (file: string) =>
  path.basename(file) === 'target' &&
  ['Cargo.toml', 'pom.xml'].some((manifest) => fs.existsSync(path.join(file, '..', manifest)));

function stampOf(file: string): string {
  const { ino, size, ctimeNs, mtimeNs } = fs.statSync(file, { bigint: true, throwIfNoEntry: false }) ?? {};
  return `${size ?? 0} ${ino} ${ctimeNs} ${mtimeNs}`;
}

type Stamps = Map<string, string>;

const isEmptyOrGone = (stamp: string | undefined) => stamp === undefined || stamp.startsWith('0 ');

const changedFiles = (before: Stamps, now: Stamps) =>
  [...new Set([...now.keys(), ...before.keys()])].filter((file) => before.get(file) !== now.get(file));

const slashed = (file: string) => file.replaceAll(path.sep, '/');

/** A glob, from the last folder in it that exists. So brackets in a folder's name are not taken for a pattern. */
function anchored(glob: string) {
  const whole = fs.existsSync(glob) && fs.statSync(glob).isDirectory() ? path.join(glob, '**') : glob;
  let anchor = path.dirname(whole);
  while (!fs.existsSync(anchor) && anchor !== path.dirname(anchor)) anchor = path.dirname(anchor);
  const pattern = slashed(path.relative(anchor, whole));
  const isMatch = picomatch(pattern, { dot: true });
  return {
    base: path.resolve(anchor, picomatch.scan(pattern).base),
    covers: (file: string) => isInside(anchor, file) && isMatch(slashed(path.relative(anchor, file))),
  };
}

/** Python runs its old compiled copy of a file that has kept its size and was saved within the same second. */
function dropBytecode(file: string): void {
  const cache = path.join(file, '..', '__pycache__');
  try {
    for (const name of fs.readdirSync(cache))
      if (name.startsWith(`${path.basename(file, '.py')}.`) && name.endsWith('.pyc')) fs.rmSync(path.join(cache, name));
  } catch {
    // There is none, or it is not ours to remove.
  }
}

export interface SourceWatch {
  /** Looks at the disk now, since the system reports a save some time after it. */
  catchUp(): void;
  /** Of the files that match. */
  count(): number;
  stop(): void;
  ready: Promise<void>;
}

/** Calls back once for each time that files which match the globs are created, changed or deleted. */
export function watchSources(
  { globs, folder, isCompiled }: Sources,
  onChange: (file: string) => void,
  onError: (error: unknown) => void,
): SourceWatch {
  const wanted = globs.filter((glob) => !glob.startsWith('!')).map((glob) => path.resolve(folder, glob));
  const included = wanted.map((glob) => slashed(path.relative(folder, glob)));
  const matched = wanted.map(anchored);
  const excluded = globs.flatMap((glob) => (glob.startsWith('!') ? anchored(path.resolve(folder, glob.slice(1))) : []));
  const isMatch = (file: string) =>
    matched.some(({ covers }) => covers(file)) && !excluded.some(({ covers }) => covers(file));
  const bases = matched.map(({ base }) => base);
  const skipped = NO_SOURCES.filter((name) => !included.some((glob) => glob.includes(name)));
  const skipsOutput = isCompiled && !included.some((glob) => glob.split('/').includes('target'));
  // A build may delete its output folder, so the watch starts above it.
  const roots = [
    ...new Set(
      bases.map((base) => (isInside(folder, base) ? folder : fs.existsSync(base) ? base : path.dirname(base))),
    ),
  ];
  const nameOf = (file: string) => slashed(path.relative(folder, file));
  const ignored = (file: string) =>
    (skipped.includes(path.basename(file)) && !roots.includes(file)) ||
    (skipsOutput && isBuildOutput(file)) ||
    !bases.some((base) => isInside(base, file) || isInside(file, base));
  const crawler = new fdir()
    .withFullPaths()
    .withSymlinks({ resolvePaths: false })
    .exclude((_, inner) => ignored(path.resolve(inner)))
    .filter(isMatch);
  const scan = () =>
    new Map(
      roots
        .flatMap((root) => (fs.statSync(root, { throwIfNoEntry: false })?.isFile() ? root : crawler.crawl(root).sync()))
        .map((file) => [file, stampOf(file)]),
    );

  let stamps = scan();
  function accept(now: Stamps): void {
    const changed = changedFiles(stamps, now);
    stamps = now;
    for (const file of changed) if (file.endsWith('.py')) dropBytecode(file);
    if (changed[0]) onChange(nameOf(changed[0]));
  }
  const watcher = watch(roots, { ignoreInitial: true, ignored });
  const heard = new Set<string>();
  let timers: NodeJS.Timeout[] = [];
  /** A save first empties or removes its file, so that counts only once a further look finds it the same. */
  function look(earlier = stamps): void {
    const now = scan();
    if (changedFiles(earlier, now).some((file) => isEmptyOrGone(now.get(file))))
      timers.push(setTimeout(look, QUIET_MS.afterMany, now));
    else accept(now);
  }
  watcher.on('error', onError).on('all', (event, file) => {
    if (event.endsWith('Dir') || !isMatch(file)) return;
    heard.add(file);
    timers.forEach(clearTimeout);
    // The later look is always taken, since the watcher is silent about a second change that follows at once.
    timers = [
      setTimeout(() => heard.size === 1 && look(), QUIET_MS.afterOne),
      setTimeout(() => {
        heard.clear();
        look();
      }, QUIET_MS.afterMany),
    ];
  });
  const stop = () => {
    timers.forEach(clearTimeout);
    void watcher.close();
  };
  return {
    catchUp: () => accept(scan()),
    stop,
    count: () => stamps.size,
    ready: new Promise<void>((resolve) => watcher.once('ready', resolve)),
  };
}
