import { APP_MIME_TYPE } from '#shared/apps/app.ts';
import type { ClientFeature } from '#shared/client-options.ts';
import type { JsonObject } from '#shared/json.ts';
import { MODERN_VERSION } from '#shared/mcp.ts';
import { version } from '../../../package.json';

export const CLIENT_INFO = { name: 'mcp-workbench', title: 'MCP Workbench', version };

// Spelled out, because the probe is sent before the SDK has loaded.
export const LOG_LEVEL_KEY = 'io.modelcontextprotocol/logLevel';
export const SERVER_INFO_KEY = 'io.modelcontextprotocol/serverInfo';

const offered = (
  all: Partial<Record<ClientFeature, [name: string, terms: JsonObject]>>,
  withheld: ClientFeature[],
): JsonObject =>
  Object.fromEntries(
    Object.entries(all).flatMap(([feature, entry]) => (withheld.includes(feature as ClientFeature) ? [] : [entry])),
  );

/** A legacy client needs no capability to ask for a task. A modern one needs the extension to be given one. */
export function clientCapabilities(withheld: ClientFeature[], isModern = false): JsonObject {
  const extensions = offered(
    {
      apps: ['io.modelcontextprotocol/ui', { mimeTypes: [APP_MIME_TYPE] }],
      ...(isModern && { tasks: ['io.modelcontextprotocol/tasks', {}] }),
    },
    withheld,
  );
  return {
    ...offered(
      {
        roots: ['roots', { listChanged: true }],
        elicitation: ['elicitation', { form: {}, url: {} }],
        sampling: ['sampling', { tools: {} }],
      },
      withheld,
    ),
    ...(Object.keys(extensions).length > 0 && { extensions }),
  };
}

export const modernEnvelope = (withheld: ClientFeature[]): JsonObject => ({
  'io.modelcontextprotocol/protocolVersion': MODERN_VERSION,
  'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
  'io.modelcontextprotocol/clientCapabilities': clientCapabilities(withheld, true),
});
