import path from 'node:path';
import { joinWords } from '#shared/config/command-line.ts';
import { convertEntry, installLink } from '#shared/config/convert.ts';
import type { NamedDefinition } from '#shared/config/definition.ts';
import { documentOf } from '#shared/config/dialects.ts';
import { loadLanguage, syntaxOf } from '#shared/config/documents.ts';
import type { Format } from '#shared/config/formats.ts';
import { FORMATS } from '#shared/config/formats.ts';
import { moveSecretsToInputs } from '#shared/config/secrets.ts';
import { Fault } from '#shared/failure.ts';
import { asObject } from '#shared/json.ts';
import type { ServerEntry } from '../config/entry.ts';
import { watchedFolder } from '../servers/dev-mode.ts';
import { watchedBy } from '../servers/toolchains.ts';

const SUGGESTED_PORT = 33419;

type Copied = NamedDefinition & Pick<ServerEntry, 'owner'>;

/** With whole paths, since the other host chooses the working folder. */
function watchOptions(server: Copied): string[] {
  const folder = watchedFolder(server, server.definition);
  const whole = (glob: string) => (path.isAbsolute(glob) || glob.startsWith('${') ? glob : `${folder}/${glob}`);
  const globs = folder ? watchedBy(server.definition) : [];
  return globs.flatMap((glob) => ['--watch', glob.startsWith('!') ? `!${whole(glob.slice(1))}` : whole(glob)]);
}

/** A server's entry for another host, with `tap` in between. It names this very program, which need not be on the PATH. */
function throughTap(server: Copied, format: Format | 'link'): NamedDefinition & { runFirst?: string } {
  const { definition } = server;
  if (definition.transport !== 'stdio') {
    const address = /^https?:\/\/[^/?#]*([^?#]*)/.exec(definition.url);
    if (!address)
      throw new Fault('configuration', 'Only an http or https address that is written out can be tapped from here.');
    const runFirst = joinWords(['mcp-workbench', 'tap', '--port', String(SUGGESTED_PORT), '--url', definition.url]);
    return {
      ...server,
      runFirst,
      definition: { ...definition, url: `http://127.0.0.1:${SUGGESTED_PORT}${address[1] || '/'}` },
    };
  }
  const { MCP_WORKBENCH_HOME } = process.env;
  const args = [
    path.join(__dirname, 'cli.cjs'),
    'tap',
    ...watchOptions(server),
    '--',
    definition.command,
    ...definition.args,
  ];
  const env = { ...definition.env, ELECTRON_RUN_AS_NODE: '1', ...(MCP_WORKBENCH_HOME && { MCP_WORKBENCH_HOME }) };
  // Gemini CLI keeps that variable from a server, and a window would open in tap's place.
  const launch =
    format.startsWith('gemini') && process.platform !== 'win32'
      ? { command: '/usr/bin/env', args: ['ELECTRON_RUN_AS_NODE=1', process.execPath, ...args] }
      : { command: process.execPath, args };
  // With `dev`, VS Code would restart or debug tap itself.
  return { ...server, definition: { ...definition, ...launch, env, dev: undefined } };
}

/** A server as another host's file has it, or as an install link. It has an input in the place of each secret. */
export async function copyOf(original: Copied, format: Format | 'link', isTapped = false) {
  const { definition, inputs } = moveSecretsToInputs(original);
  const plain = { ...original, definition, inputs };
  const { runFirst, ...server } = isTapped ? throughTap(plain, format) : { ...plain, runFirst: undefined };
  if (format === 'link') return { text: installLink(server), lost: [] };
  const { entry, inputs: used, lost, caveats } = convertEntry(server, format);
  const { language } = FORMATS[format];
  await loadLanguage(language);
  const document = {
    ...(used.length > 0 && { inputs: used.map(asObject) }),
    ...documentOf(server.name, entry, format),
  };
  return { text: syntaxOf(language).stringify(document), lost: [...lost, ...caveats], runFirst };
}
