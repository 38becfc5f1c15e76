// The workbench as a stdio MCP server. Each call of a tool runs the command of that name.

import { once } from 'node:events';
import path from 'node:path';
import { type CallToolResult, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import { suggestName } from '#shared/config/naming.ts';
import { Fault } from '#shared/failure.ts';
import { version } from '../../../package.json';
import { keeperNamed, keepersHere } from '../../host/kept/keepers.ts';
import { isInside } from '../../host/paths.ts';
import { realPath } from '../../host/storage/writing.ts';
import { onBehalfOf } from '../command.ts';
import { type KeepOptions, Kept } from '../kept/kept.ts';
import { passedToKeeper } from '../kept/shortcut.ts';
import { EXIT } from '../report.ts';
import type { Target } from '../target.ts';
import type { Terminal } from '../terminal.ts';
import { annotationsOf, type CommandTool, commandLineOf, TOOLS } from './tools.ts';

type Content = CallToolResult['content'];

const INSTRUCTIONS =
  'Tries, debugs and tests MCP servers. The server under test keeps its state between calls. Start with list, then show and call. Keep a call as a test with "save", run the tests with test, and see what other hosts make of the server with check.';
const ON_SAVE = ' After you save its source, the next call meets the new code: there is no need to wait or restart.';
const WITHOUT_SERVER = ['servers', 'test'];

/** Keeps what a command prints, in order. `--json` is given alone. */
function collecting(isJson: boolean, onProgress: (doing: string) => void) {
  const [printed, media] = [{ all: '', results: '' }, [] as Content];
  const terminal: Terminal = {
    async write(result) {
      printed.all += result;
      printed.results += result;
    },
    say(diagnostic) {
      printed.all += `${diagnostic}\n`;
    },
    progress: onProgress,
    prompt: async () => undefined,
    readInput: async () => '',
    attach: ({ data, mimeType }) => void media.push({ type: 'image', data: String(data), mimeType: String(mimeType) }),
  };
  const text = () => ((isJson && printed.results) || printed.all).trimEnd() || 'Done.';
  return { terminal, content: (): Content => [{ type: 'text', text: text() }, ...media] };
}

export async function serveCommands(
  target: Target,
  options: KeepOptions,
  run: (args: string[]) => Promise<number>,
): Promise<number> {
  const [definition, ownName] = typeof target === 'object' ? [target, suggestName(target)] : [undefined, target];
  /** The servers that last as long as this process. */
  const held = new Map<string, Kept>();
  if (ownName && (definition || !keeperNamed(ownName))) held.set(ownName, new Kept(ownName, definition, options));

  function serverFor(command: string, given: unknown): string | undefined {
    if (given !== undefined || ownName || WITHOUT_SERVER.includes(command))
      return String(given ?? ownName ?? '') || undefined;
    const [only, another] = keepersHere();
    if (only && !another) return only.name;
    throw new Fault('arguments', 'Name a "server". The tool "servers" lists them.');
  }

  function keptFor(name: string | undefined): Kept | undefined {
    // It gets none of the consents that were given for the target.
    const { config, profile } = options;
    if (name && !held.has(name) && !keeperNamed(name)) held.set(name, new Kept(name, undefined, { config, profile }));
    return held.get(name ?? '');
  }

  async function call(command: string, tool: CommandTool, values: Record<string, unknown>, context: CallContext) {
    const server = serverFor(command, values.server);
    const outside = [values.paths ?? []]
      .flat()
      .find((file) => !isInside(realPath('.'), realPath(path.resolve(`${file}`))));
    if (outside) throw new Fault('arguments', `${outside} is not in the project.`);
    const args = commandLineOf(command, tool, { ...values, ...('server' in tool.input && { server }) });
    const { terminal, content } = collecting(values.json === true, context.onProgress);
    const caller = {
      terminal,
      isScreen: false,
      canAsk: false,
      isModel: true,
      signal: context.signal,
      kept: keptFor(server),
    };
    const status = await onBehalfOf(
      caller,
      async () => (caller.kept ? undefined : await passedToKeeper(args)) ?? run(args),
    );
    return { content: content(), isError: status !== EXIT.success || undefined };
  }

  serveStdio(() => {
    const instructions = INSTRUCTIONS + (options.watch ? ON_SAVE : '');
    const mcp = new McpServer({ name: 'mcp-workbench', title: 'MCP Workbench', version }, { instructions });
    for (const [name, tool] of Object.entries(TOOLS)) {
      const { description, input } = tool;
      // Gemini CLI breaks a schema that forbids other properties, and OpenCode changes one that allows them.
      const inputSchema = z.looseObject(input).meta({ additionalProperties: undefined });
      const facts = { description, inputSchema, annotations: annotationsOf(tool) };
      mcp.registerTool(name, facts, (values, { mcpReq }) => {
        let progress = 0;
        const { progressToken } = mcpReq._meta ?? {};
        const onProgress = (message: string) => {
          if (progressToken === undefined || message === '') return;
          const params = { progressToken, progress: ++progress, message };
          mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
        };
        return call(name, tool, values, { signal: mcpReq.signal, onProgress });
      });
    }
    return mcp;
  });
  await Promise.race([once(process.stdin, 'end'), ...['SIGINT', 'SIGTERM'].map((signal) => once(process, signal))]);
  await Promise.all([...held.values()].map((kept) => kept.stop()));
  return EXIT.success;
}

interface CallContext {
  signal: AbortSignal;
  onProgress(doing: string): void;
}
