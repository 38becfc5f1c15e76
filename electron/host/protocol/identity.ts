import type { ClientFeature } from '#shared/client-options.ts';
import type { JsonObject } from '#shared/json.ts';
import { MODERN_VERSION } from '#shared/mcp.ts';
import { version } from '../../../package.json';

export const CLIENT_INFO = { name: 'mcp-workbench', title: 'MCP Workbench', version };

// Spelled out, because the probe is sent before the SDK has loaded.
export const LOG_LEVEL_KEY = 'io.modelcontextprotocol/logLevel';
export const SERVER_INFO_KEY = 'io.modelcontextprotocol/serverInfo';

export function clientCapabilities(withheld: ClientFeature[]): JsonObject {
  const all = { roots: { listChanged: true }, elicitation: { form: {}, url: {} }, sampling: { tools: {} } };
  return Object.fromEntries(Object.entries(all).filter(([feature]) => !withheld.includes(feature as ClientFeature)));
}

/** A legacy client needs no capability to ask for a task. A modern one needs the extension to be given one. */
export const modernEnvelope = (withheld: ClientFeature[]): JsonObject => ({
  'io.modelcontextprotocol/protocolVersion': MODERN_VERSION,
  'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
  'io.modelcontextprotocol/clientCapabilities': {
    ...clientCapabilities(withheld),
    ...(!withheld.includes('tasks') && { extensions: { 'io.modelcontextprotocol/tasks': {} } }),
  },
});
