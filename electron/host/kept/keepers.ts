// Where the process that keeps a server can be found. Every command on such a server starts here, so it loads little.

import fs from 'node:fs';
import path from 'node:path';
import { dataFolder } from '../paths.ts';

export const KEEPER_FORMAT = 1;

export interface KeeperRecord {
  version: typeof KEEPER_FORMAT;
  /** The version of the workbench that keeps it. */
  workbench: string;
  name: string;
  /** The project, without links. */
  folder: string;
  pid: number;
  socket: string;
  /** Any user may open a named pipe, so a command proves that it could read this file. */
  token: string;
}

export type Keeper = KeeperRecord & { file: string };

export const keptFolder = () => path.join(dataFolder(), 'kept');

export const thisFolder = () => fs.realpathSync.native('.');

/** What a keeper has on the disk. On Windows its socket is no file. */
export const tracesOf = ({ file, socket }: Pick<Keeper, 'file' | 'socket'>) =>
  process.platform === 'win32' ? [file] : [file, path.dirname(socket)];

export function removeTraces(keeper: Pick<Keeper, 'file' | 'socket'>): void {
  for (const trace of tracesOf(keeper)) fs.rmSync(trace, { recursive: true, force: true });
}

function readKeeper(file: string): Keeper[] {
  try {
    const record: KeeperRecord = JSON.parse(fs.readFileSync(file, 'utf8'));
    return record.version === KEEPER_FORMAT ? [{ ...record, file }] : [];
  } catch {
    // It has just ended.
    return [];
  }
}

/** Of every project. One that is listed may have died with the machine, which connecting to it shows. */
export function allKeepers(): Keeper[] {
  const folder = keptFolder();
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : [];
  return names.filter((name) => name.endsWith('.json')).flatMap((name) => readKeeper(path.join(folder, name)));
}

export function keepersHere(): Keeper[] {
  const folder = thisFolder();
  return allKeepers().filter((keeper) => keeper.folder === folder);
}

export const keeperNamed = (name: string) => keepersHere().find((keeper) => keeper.name === name);
