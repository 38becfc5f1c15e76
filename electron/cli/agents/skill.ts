import path from 'node:path';
import { writeTextFile } from '../../host/storage/text-file.ts';
import { EXIT, printResult } from '../report.ts';
import SKILL from './SKILL.md?raw';

/** Between them, these reach Claude Code, Codex, Copilot, Gemini CLI, Cursor and OpenCode. */
const SKILL_FOLDERS = ['.agents', '.claude'];

export async function skill({ install }: { install?: boolean }): Promise<number> {
  const files = install ? SKILL_FOLDERS.map((folder) => path.join(folder, 'skills', 'mcp-workbench', 'SKILL.md')) : [];
  for (const file of files) writeTextFile(path.resolve(file), SKILL);
  await printResult(install ? files.map((file) => `Wrote ${file}\n`).join('') : SKILL);
  return EXIT.success;
}
