// What each host says of itself and allows. It is only data, so a plain command does not load what `rewrites.ts` does.

import { APP_MIME_TYPE } from '#shared/apps/app.ts';
import type { Basis, HostName } from '#shared/hosts.ts';
import type { HostFacts } from './facts.ts';

const measured = (version: string): Basis => ({ how: 'measured', version, date: '2027-01-04' });
export const documented = (version?: string): Basis => ({ how: 'documented', version, date: '2027-01-02' });

const CLAUDE_CODE = '2.1.358';
const CODEX = '0.177.4';
const GEMINI_CLI = '0.72.0';
const OPENCODE = '1.19.5';

const APPS_CAPABILITY = { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: [APP_MIME_TYPE] } } };

export const HOSTS: Record<HostName, HostFacts> = {
  'claude-code': {
    basis: measured(CLAUDE_CODE),
    handshake: {
      clientInfo: {
        ...{ name: 'claude-code', title: 'Claude Code', version: CLAUDE_CODE },
        ...{ description: "Anthropic's agentic coding tool", websiteUrl: 'https://claude.com/claude-code' },
      },
      asksForModern: true,
      protocolVersion: '2025-11-25',
      capabilities: { roots: { listChanged: true }, elicitation: { form: {}, url: {} } },
    },
    transports: ['stdio', 'http', 'sse'],
    defersTools: { name: 'ToolSearch', limit: ['max_results', 5], showsNames: true },
  },
  codex: {
    basis: measured(CODEX),
    handshake: {
      clientInfo: { name: 'codex-mcp-client', title: 'Codex', version: CODEX },
      asksForModern: true,
      protocolVersion: '2025-06-18',
      capabilities: {
        experimental: { 'codex/auth-change': {} },
        extensions: { 'codex/connection-lease': {} },
        elicitation: { form: {}, url: {} },
      },
    },
    transports: ['stdio', 'http'],
    defersTools: {
      name: 'tool_search',
      limit: ['limit', 8],
      preview: (instructions) => instructions.split('\n', 1).join().slice(0, 247),
    },
    callTimeoutMs: 300_000,
  },
  'gemini-cli': {
    basis: measured(GEMINI_CLI),
    handshake: {
      clientInfo: { name: 'gemini-cli-mcp-client', version: GEMINI_CLI },
      asksForModern: false,
      protocolVersion: '2025-11-25',
      capabilities: { roots: { listChanged: true } },
    },
    transports: ['stdio', 'http', 'sse'],
    callTimeoutMs: 600_000,
  },
  opencode: {
    basis: measured(OPENCODE),
    handshake: {
      clientInfo: { name: 'opencode', version: OPENCODE },
      asksForModern: false,
      protocolVersion: '2025-11-25',
      capabilities: { roots: {} },
    },
    transports: ['stdio', 'http', 'sse'],
    callTimeoutMs: 60_000,
  },
  claude: {
    basis: documented(),
    handshake: {
      clientInfo: { name: 'claude-ai', version: '0.1.0' },
      asksForModern: true,
      protocolVersion: '2025-11-25',
      capabilities: APPS_CAPABILITY,
    },
    transports: ['stdio', 'http', 'sse'],
    apps: {
      displayModes: ['inline', 'fullscreen'],
      inlineWidth: 720,
      tallestInline: 5000,
      lacks: [],
      ignores: ['frameDomains', 'baseUriDomains'],
      basis: documented(),
    },
    callTimeoutMs: 240_000,
  },
  chatgpt: {
    basis: documented(),
    handshake: {
      clientInfo: { name: 'openai-mcp', version: '1.0.0' },
      asksForModern: true,
      protocolVersion: '2025-11-25',
      capabilities: APPS_CAPABILITY,
    },
    transports: ['http'],
    apps: {
      displayModes: ['inline', 'fullscreen'],
      inlineWidth: 768,
      lacks: ['downloadFile', 'appTools'],
      hasOpenAi: true,
      grants: ['microphone'],
      basis: documented(),
    },
  },
  vscode: {
    basis: documented('1.130'),
    handshake: {
      clientInfo: { name: 'Visual Studio Code', version: '1.130.0' },
      asksForModern: false,
      protocolVersion: '2025-11-25',
      capabilities: {
        roots: { listChanged: true },
        sampling: {},
        elicitation: { form: {}, url: {} },
        tasks: { list: {}, cancel: {}, requests: { sampling: { createMessage: {} }, elicitation: { create: {} } } },
        ...APPS_CAPABILITY,
      },
    },
    transports: ['stdio', 'http', 'sse'],
    apps: {
      displayModes: ['inline'],
      inlineWidth: 494,
      tallestInline: 720,
      lacks: ['message', 'toolInfo', 'sampling', 'viewState'],
      blocks: ['eval', 'wasm', 'blob-worker', 'blob-image'],
      basis: documented('1.130'),
    },
  },
  cursor: {
    basis: documented(),
    handshake: {
      clientInfo: { name: 'cursor-vscode', version: '1.0.0' },
      asksForModern: false,
      protocolVersion: '2025-11-25',
      capabilities: { elicitation: { form: {} }, roots: {}, ...APPS_CAPABILITY },
    },
    transports: ['stdio', 'http', 'sse'],
    apps: {
      displayModes: ['inline'],
      inlineWidth: 649,
      tallestInline: 800,
      lacks: ['message', 'updateModelContext'],
      blocks: ['eval', 'wasm', 'blob-worker', 'blob-image'],
      basis: documented(),
    },
  },
};
