import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from './processes.ts';
import { CLI, expect } from './test.ts';

export const PAGES = ['README.md', ...fs.readdirSync(path.join(ROOT, 'docs')).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith('.md'),
);

export const textOf = (page: string) => fs.readFileSync(path.join(ROOT, page), 'utf8');

/** The fenced examples of a page, in order. */
export const examplesOf = (page: string) =>
  [...textOf(page).matchAll(/^```(\w+)\n([\s\S]*?)^```/gm)].map(([, language, text]) => ({ language, text }));

/** The names in bold in a page's first numbered steps, in order. */
export const namesInSteps = (page: string) =>
  [.../(^\d\. .*\n)+/m.exec(textOf(page))[0].matchAll(/\*\*(.+?)\*\*/g)].map(([, name]) => name);

/** What a comment such as "// server.mjs" says at the top of an example. */
export const captionOf = (text: string) => /^(?:\/\/|<!--|#) (.*?)( -->)?\n/.exec(text)?.[1];

export const captioned = (caption: string) =>
  examplesOf('docs/first-server.md').find(({ text }) => captionOf(text) === caption).text;

/** The tutorial's project, before its App. Its packages are among our own. */
export function writeFirstServer(sandbox) {
  for (const file of ['tools.mjs', 'server.mjs', '.vscode/mcp.json']) sandbox.write(`project/${file}`, captioned(file));
  fs.symlinkSync(path.join(ROOT, 'node_modules'), path.join(sandbox.project, 'node_modules'), 'junction');
}

export function addFirstApp(sandbox) {
  sandbox.write('project/chart.html', captioned('chart.html'));
  const added = captioned('tools.mjs, before "return server"');
  sandbox.write(
    'project/tools.mjs',
    captioned('tools.mjs').replace('  return server', () => `${added}  return server`),
  );
}

/** A shell in the project, with `mcp-workbench` on its PATH. */
export function shellIn(sandbox) {
  const command = sandbox.write('bin/mcp-workbench', `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`);
  fs.chmodSync(command, 0o755);
  const options = {
    cwd: sandbox.project,
    env: { ...sandbox.env, PATH: `${path.dirname(command)}:${process.env.PATH}` },
  };
  return { options, run: async (script) => (await promisify(execFile)('sh', ['-ec', script], options)).stdout };
}

/** Runs each `$` line of a console example, and expects it to print the lines below it. `…` stands for any text. */
export async function expectAsShown(sandbox, example: string) {
  const { run } = shellIn(sandbox);
  for (const part of example.split(/^\$ /m).slice(1)) {
    const [command, ...lines] = part.split('\n');
    const shown = lines
      .join('\n')
      .replace(/[.*+?^${}()|[\]\\]/g, '\\$&')
      .replaceAll('…', '[^]*')
      .replace(/\d+ ms/g, '.+');
    // An example may show a failure.
    expect(await run(`${command} 2>&1 || true`), command).toMatch(new RegExp(`^${shown}$`));
  }
}
