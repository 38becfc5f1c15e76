// Opens a file that a server's output names in the user's own editor. That output is untrusted.

import { once } from 'node:events';
import fs from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import spawn from 'cross-spawn';
// The library itself goes through a shell on Windows, and starts terminal editors where there is no terminal.
import argumentsFor from 'launch-editor/get-args.js';
import { splitWords } from '#shared/config/command-line.ts';
import { Fault, messageOf, orElse } from '#shared/failure.ts';
import type { SourcePlace } from '#shared/source-places.ts';
import type { Server } from '../servers/server.ts';
import { withOwnDescriptors } from '../transports/descriptors.ts';
import { findProgram, layerEnvironment, locateCommand } from '../transports/executable.ts';
import { settlesWithin } from '../waiting.ts';

const USUAL_EDITORS = ['code', 'cursor', 'codium', 'zed', 'subl', 'idea', 'pycharm', 'webstorm', 'goland'];
/** A stack of the JVM names a file by its package. */
const SOURCE_ROOTS = ['', 'src/main/java', 'src/main/kotlin', 'src/main/scala', 'src'];
/** An editor that has not failed by now has started. */
const START_MS = 2000;
const WHAT_TO_SET = 'Set Editor in Settings to its command, such as "code" or "kitty nvim +{line} {file}".';

/** Windows signs in to the host of a share just to look at it. */
const isOnAnotherMachine = (file: string) => /^[\\/](\?\?)?[\\/]/.test(file);

const isRegularFile = async (file: string) =>
  path.isAbsolute(file) && !isOnAnotherMachine(file) && (await fs.stat(file).catch(() => undefined))?.isFile() === true;

/** The whole path of a file, if it exists. A relative one is looked for where the server runs, and in its project. */
export async function locateSource(written: string, server: Server | undefined): Promise<string | undefined> {
  const file = written.startsWith('file:') ? orElse('', () => fileURLToPath(written)) : written;
  const { definition } = server?.launch ?? server?.entry ?? {};
  const cwd = definition?.transport === 'stdio' ? definition.cwd : undefined;
  const folders = [cwd, server?.entry.owner?.path].flatMap((folder) => folder ?? []);
  const roots = /\.(java|kt|scala)$/.test(file) ? SOURCE_ROOTS : [''];
  const candidates = path.isAbsolute(file)
    ? [file]
    : folders.flatMap((folder) => roots.map((root) => path.join(folder, root, file)));
  for (const candidate of candidates) if (await isRegularFile(candidate)) return candidate;
  return undefined;
}

/** `editor` is the user's setting. Without one, the first of the usual editors that is installed is taken. */
export async function openInEditor(
  { file, line, column = 1 }: Pick<SourcePlace, 'file' | 'line' | 'column'>,
  editor: string,
): Promise<void> {
  if (!(await isRegularFile(file))) throw new Fault('configuration', `${file} is not a file on this machine.`);
  const [env, cwd] = [layerEnvironment(process.env), homedir()];
  const [command = USUAL_EDITORS.find((name) => findProgram(name, env)), ...given] = splitWords(editor);
  if (!command) throw new Fault('configuration', 'No editor was found.', { hint: WHAT_TO_SET });
  const values: Record<string, unknown> = { file, line, column };
  const filled = given.map((word) => word.replace(/\{(file|line|column)\}/g, (_, name) => String(values[name])));
  const args = editor.includes('{file}')
    ? filled
    : [...filled, ...argumentsFor(command, file, line, column).map(String)];
  try {
    const program = withOwnDescriptors(locateCommand({ command, args, cwd, env }), args);
    const child = spawn(...program, { cwd, env, detached: process.platform !== 'win32', stdio: 'ignore' });
    child.unref();
    const exit = once(child, 'exit');
    const [status] = (await settlesWithin(exit, START_MS)) ? await exit : [];
    if (status) throw new Error(`${command} ended with status ${status}.`);
  } catch (error) {
    throw new Fault('configuration', `The editor did not start. ${messageOf(error)}`, { hint: WHAT_TO_SET });
  }
}
