import fs from 'node:fs';
import path from 'node:path';
import { fixture, ROOT } from './processes.ts';

const SOURCE = fs.readFileSync(fixture('board-server.mjs'), 'utf8');

/** Puts the board in a project as server.mjs. `edit` saves it again, with one text replaced. */
export function writeBoard(sandbox, project = 'project') {
  const edit = (old = '', now = '') => sandbox.write(`${project}/server.mjs`, SOURCE.replace(old, now));
  const file = edit();
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(path.dirname(file), 'node_modules'), 'junction');
  return { file, edit, target: ['--', process.execPath, file] };
}
