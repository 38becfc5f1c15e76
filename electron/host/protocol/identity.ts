import { APP_MIME_TYPE } from '#shared/apps/app.ts';
import { CLIENT_FEATURES, type ClientFeature } from '#shared/client-options.ts';
import { asObject, type JsonObject } from '#shared/json.ts';
import { LEGACY_VERSIONS, MODERN_VERSION } from '#shared/mcp.ts';
import { version } from '../../../package.json';

export const CLIENT_INFO = { name: 'mcp-workbench', title: 'MCP Workbench', version };

// Spelled out, so that connecting need not load the SDK.
export const LOG_LEVEL_KEY = 'io.modelcontextprotocol/logLevel';
export const SERVER_INFO_KEY = 'io.modelcontextprotocol/serverInfo';

const EXTENSIONS = { apps: 'io.modelcontextprotocol/ui', tasks: 'io.modelcontextprotocol/tasks' };

/** What a client says of itself. */
export interface Handshake {
  clientInfo: JsonObject;
  /** Whether it first asks for 2026-07-28. */
  asksForModern: boolean;
  /** What it asks for in `initialize`. */
  protocolVersion: string;
  capabilities: JsonObject;
  /** Under 2026-07-28, where they differ. */
  modernCapabilities?: JsonObject;
}

/** A legacy client needs no capability to ask for a task. A modern one needs the extension to be given one. */
function clientCapabilities(withheld: ClientFeature[], isModern = false): JsonObject {
  const offers = (feature: ClientFeature) => !withheld.includes(feature);
  const extensions = {
    ...(offers('apps') && { [EXTENSIONS.apps]: { mimeTypes: [APP_MIME_TYPE] } }),
    ...(offers('tasks') && isModern && { [EXTENSIONS.tasks]: {} }),
  };
  return {
    ...(offers('roots') && { roots: { listChanged: true } }),
    ...(offers('elicitation') && { elicitation: { form: {}, url: {} } }),
    ...(offers('sampling') && { sampling: { tools: {} } }),
    ...(Object.keys(extensions).length > 0 && { extensions }),
  };
}

export const ownHandshake = (withheld: ClientFeature[]): Handshake => ({
  clientInfo: CLIENT_INFO,
  asksForModern: true,
  protocolVersion: LEGACY_VERSIONS[0],
  capabilities: clientCapabilities(withheld),
  modernCapabilities: clientCapabilities(withheld, true),
});

/** The features that a handshake does not offer. */
export function withheldBy({ capabilities, modernCapabilities }: Handshake): ClientFeature[] {
  const declared = [capabilities, asObject(modernCapabilities)].flatMap((each) => [
    ...Object.keys(each),
    ...Object.keys(asObject(each.extensions)),
  ]);
  const names: Partial<Record<ClientFeature, string>> = EXTENSIONS;
  return CLIENT_FEATURES.filter((feature) => !declared.some((name) => name === feature || name === names[feature]));
}

export const modernEnvelope = ({ clientInfo, capabilities, modernCapabilities }: Handshake): JsonObject => ({
  'io.modelcontextprotocol/protocolVersion': MODERN_VERSION,
  'io.modelcontextprotocol/clientInfo': clientInfo,
  'io.modelcontextprotocol/clientCapabilities': modernCapabilities ?? capabilities,
});
