import { MODERN_VERSION } from '#shared/mcp.ts';
import { version } from '../../../package.json';

export const CLIENT_INFO = { name: 'mcp-workbench', title: 'MCP Workbench', version };

export const CLIENT_CAPABILITIES = { roots: { listChanged: true } };

// Spelled out, because the probe is sent before the SDK has loaded.
export const MODERN_ENVELOPE = {
  'io.modelcontextprotocol/protocolVersion': MODERN_VERSION,
  'io.modelcontextprotocol/clientInfo': CLIENT_INFO,
  'io.modelcontextprotocol/clientCapabilities': CLIENT_CAPABILITIES,
};
export const LOG_LEVEL_KEY = 'io.modelcontextprotocol/logLevel';
export const SERVER_INFO_KEY = 'io.modelcontextprotocol/serverInfo';
