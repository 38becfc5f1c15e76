import path from 'node:path';
import { joinWords } from '#shared/config/command-line.ts';
import type { NamedDefinition } from '#shared/config/definition.ts';
import { Fault } from '#shared/failure.ts';

const SUGGESTED_PORT = 33419;

/** A server's entry for another host, with `tap` in between. It names this very program, which need not be on the PATH. */
export function throughTap(server: NamedDefinition): NamedDefinition & { runFirst?: string } {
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
  const args = [path.join(__dirname, 'cli.cjs'), 'tap', '--', definition.command, ...definition.args];
  const env = { ...definition.env, ELECTRON_RUN_AS_NODE: '1', ...(MCP_WORKBENCH_HOME && { MCP_WORKBENCH_HOME }) };
  return { ...server, definition: { ...definition, command: process.execPath, args, env } };
}
