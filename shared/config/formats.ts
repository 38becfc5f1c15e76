// Each host's format as a row. What a row cannot say is in dialects.ts, or for a manifest in packaged.ts.

import type { JsonPath } from '../json.ts';
import type { Transport } from './definition.ts';

export type Language = 'json' | 'toml' | 'yaml';

export type VariableSyntax =
  | 'vscode'
  | 'portable'
  | 'cursor'
  | 'windsurf'
  | 'cline'
  | 'gemini'
  | 'opencode'
  | 'named'
  | 'plugin'
  | 'bundle'
  | 'none';

/** A field's usual name is VS Code's, or else the workbench's. A dot leads into an object. */
interface FormatFacts {
  label: string;
  language: Language;
  /** The object that holds the server map, and `inputs` and `sandbox` where the format has them. */
  root: JsonPath;
  map: string;
  variables: VariableSyntax;
  /** How it writes each transport that it has. An empty word is no `type` at all. */
  types: Partial<Record<Transport, string>>;
  /** The fields that it has under their usual names, besides the ones that every format knows. */
  fields: readonly string[];
  /** Its own names, by usual name. `enabled` is the opposite of `disabled`. */
  spelled?: Record<string, string>;
  /** Further fields that are read, and that no row writes. */
  also?: readonly string[];
  /** Fields that mean nothing here, such as the host's approvals. */
  ignored?: readonly string[];
  /** Fields that the workbench may keep in the file, though the host does not read them. */
  ours?: readonly string[];
  isInSeconds?: boolean;
  /** For a file that has other uses: without this in its text, it is not about servers. */
  sign?: RegExp;
  /** It describes a package, so it is not edited as a list of servers. */
  isManifest?: boolean;
  /** Its servers' names are not held to VS Code's convention. */
  hasOwnNames?: boolean;
}

export const COMMON_FIELDS = ['type', 'command', 'args', 'env', 'url', 'headers', 'version', 'gallery'];

const LIMITING = ['tools', 'disabledTools', 'disabled', 'timeout', 'startupTimeout'];
const CLIENT = ['oauth.clientId', 'oauth.clientSecret'];
const UNTYPED = { stdio: '', http: '' };

const plain = {
  language: 'json',
  root: [],
  map: 'mcpServers',
  variables: 'none',
  types: { stdio: 'stdio', http: 'http', sse: 'sse' },
  fields: [],
} as const;

const vscode = {
  ...plain,
  map: 'servers',
  variables: 'vscode',
  fields: ['cwd', 'envFile', 'sandboxEnabled', 'sandbox', 'oauth.clientId', 'dev'],
  ours: ['oauth', 'tls', 'launch', 'headersHelper', ...LIMITING],
} as const;

const claude = {
  ...plain,
  variables: 'portable',
  fields: ['timeout', 'headersHelper', 'oauth.clientId', 'oauth.scopes', 'oauth.redirectUri'],
  spelled: { 'oauth.metadataUrl': 'oauth.authServerMetadataUrl' },
  also: ['oauthClientId'],
  ignored: ['alwaysLoad'],
  ours: ['cwd', 'oauth', 'dev', ...LIMITING],
} as const;

const other = { ...plain, hasOwnNames: true } as const;
const manifest = { ...other, isManifest: true } as const;

const gemini = {
  ...other,
  variables: 'gemini',
  types: { ...plain.types, stdio: '' },
  fields: ['cwd', 'timeout', ...CLIENT, 'oauth.scopes', 'oauth.redirectUri'],
  spelled: { tools: 'includeTools', disabledTools: 'excludeTools' },
  also: ['httpUrl', 'authProviderType', 'oauth.enabled', 'oauth.authorizationUrl', 'oauth.tokenUrl'],
  ignored: ['trust', 'description', 'targetAudience', 'targetServiceAccount'],
} as const;

const opencode = {
  ...other,
  map: 'mcp',
  variables: 'opencode',
  types: { stdio: 'local', http: 'remote' },
  also: ['enabled', 'disabled', 'cwd', 'oauth.scope'],
  sign: /"mcp/i,
} as const;

const formats = {
  vscode: { ...vscode, label: 'VS Code' },
  workspace: { ...vscode, label: 'VS Code workspace', root: ['settings', 'mcp'] },
  settings: { ...vscode, label: 'VS Code settings', root: ['mcp'], sign: /"mcp/i },
  devcontainer: { ...vscode, label: 'Dev container', root: ['customizations', 'vscode', 'mcp'], sign: /"mcp/i },
  literal: { ...plain, label: 'Command line' },
  portable: { ...claude, label: '.mcp.json' },
  'claude-code': { ...claude, label: 'Claude Code' },
  'claude-plugin': { ...claude, label: 'Plugin', isManifest: true, hasOwnNames: true, sign: /"mcp/i },
  'claude-desktop': { ...plain, label: 'Claude Desktop', types: { stdio: 'stdio' } },
  copilot: {
    ...plain,
    label: 'Copilot CLI',
    variables: 'portable',
    fields: ['cwd', 'tools', 'timeout'],
    spelled: { 'oauth.clientId': 'oauthClientId' },
  },
  cursor: {
    ...plain,
    label: 'Cursor',
    variables: 'cursor',
    fields: ['envFile'],
    spelled: {
      'oauth.clientId': 'auth.CLIENT_ID',
      'oauth.clientSecret': 'auth.CLIENT_SECRET',
      'oauth.scopes': 'auth.scopes',
    },
  },
  windsurf: {
    ...plain,
    label: 'Windsurf',
    variables: 'windsurf',
    fields: ['disabled', 'disabledTools'],
    spelled: { url: 'serverUrl' },
    also: ['url'],
  },
  codex: {
    ...other,
    label: 'Codex',
    language: 'toml',
    map: 'mcp_servers',
    variables: 'named',
    types: UNTYPED,
    fields: ['cwd'],
    spelled: {
      headers: 'http_headers',
      headersHelper: 'http_headers_helper',
      disabled: 'enabled',
      tools: 'enabled_tools',
      disabledTools: 'disabled_tools',
      timeout: 'tool_timeout_sec',
      startupTimeout: 'startup_timeout_sec',
      'oauth.clientId': 'oauth.client_id',
      'oauth.clientSecret': 'oauth.client_secret',
      'oauth.redirectUri': 'oauth.callback_url',
      'oauth.scopes': 'scopes',
      'oauth.resource': 'oauth_resource',
    },
    also: ['env_vars', 'env_http_headers', 'bearer_token_env_var', 'startup_timeout_ms', 'oauth.callback_port'],
    ignored: [
      'name',
      'required',
      'auth',
      'tools',
      'default_tools_approval_mode',
      'supports_parallel_tool_calls',
      'tool_input_schema_max_bytes',
    ],
    isInSeconds: true,
    sign: /mcp/i,
  },
  gemini: { ...gemini, label: 'Gemini CLI', sign: /"mcp|"servers"/i },
  'gemini-extension': { ...gemini, label: 'Gemini CLI extension', isManifest: true, sign: /"mcp|"servers"/i },
  opencode: {
    ...opencode,
    label: 'OpenCode 1',
    fields: ['timeout', ...CLIENT, 'oauth.redirectUri'],
    spelled: { env: 'environment', disabled: 'enabled', 'oauth.scopes': 'oauth.scope' },
  },
  'opencode-2': {
    ...opencode,
    label: 'OpenCode 2',
    root: ['mcp'],
    map: 'servers',
    fields: ['cwd', 'disabled'],
    spelled: {
      env: 'environment',
      timeout: 'timeout.execution',
      startupTimeout: 'timeout.startup',
      'oauth.clientId': 'oauth.client_id',
      'oauth.clientSecret': 'oauth.client_secret',
      'oauth.scopes': 'oauth.scope',
    },
  },
  cline: {
    ...other,
    label: 'Cline',
    variables: 'cline',
    types: { ...plain.types, http: 'streamableHttp' },
    fields: ['cwd', 'disabled', 'timeout'],
    also: ['transport', 'transportType'],
    // Its `oauth` holds the tokens that it was given.
    ignored: ['autoApprove', 'alwaysAllow', 'oauth', 'metadata'],
    isInSeconds: true,
  },
  zed: {
    ...other,
    label: 'Zed',
    map: 'context_servers',
    types: UNTYPED,
    fields: ['timeout'],
    spelled: { disabled: 'enabled', 'oauth.clientId': 'oauth.client_id', 'oauth.clientSecret': 'oauth.client_secret' },
    ignored: ['source', 'settings', 'remote'],
    isInSeconds: true,
    sign: /"context.?server|"mcp/i,
  },
  kiro: {
    ...other,
    label: 'Kiro',
    variables: 'portable',
    types: UNTYPED,
    fields: ['disabled', 'disabledTools', 'timeout', ...CLIENT, 'oauth.redirectUri'],
    spelled: { 'oauth.scopes': 'oauthScopes' },
    also: ['oauth.oauthScopes'],
    ignored: ['autoApprove'],
  },
  goose: {
    ...other,
    label: 'Goose',
    language: 'yaml',
    map: 'extensions',
    variables: 'named',
    types: { stdio: 'stdio', http: 'streamable_http' },
    fields: ['timeout'],
    spelled: { command: 'cmd', url: 'uri', env: 'envs', disabled: 'enabled', tools: 'available_tools' },
    also: ['env_keys'],
    ignored: ['name', 'display_name', 'description', 'bundled'],
    isInSeconds: true,
    sign: /extension|mcp/i,
  },
  antigravity: {
    ...other,
    label: 'Antigravity',
    types: UNTYPED,
    fields: ['cwd', 'disabled', 'disabledTools', ...CLIENT],
    spelled: { url: 'serverUrl', timeout: 'timeoutSeconds' },
    isInSeconds: true,
  },
  continue: {
    ...other,
    label: 'Continue',
    language: 'yaml',
    variables: 'named',
    types: { ...plain.types, http: 'streamable-http' },
    fields: ['cwd'],
    spelled: { headers: 'requestOptions.headers', startupTimeout: 'connectionTimeout' },
    ignored: ['name'],
    sign: /mcp/i,
  },
  inspector: {
    ...other,
    label: 'MCP Inspector',
    types: { ...plain.types, http: 'streamable-http' },
    fields: ['cwd'],
    spelled: { startupTimeout: 'connectionTimeout' },
    ignored: ['protocolEra', 'roots', 'metadata', 'note'],
  },
  mcporter: {
    ...other,
    label: 'MCPorter',
    variables: 'portable',
    types: UNTYPED,
    spelled: { url: 'baseUrl' },
    also: ['url'],
    ignored: ['description'],
  },
  'agent-plugin': {
    ...manifest,
    label: 'Agent plugin',
    variables: 'plugin',
    types: { ...plain.types, http: 'streamable-http' },
    fields: ['cwd'],
    sign: /agent-plugins\.org|"mcp.?server/i,
  },
  mcpb: {
    ...manifest,
    label: 'MCPB manifest',
    variables: 'bundle',
    sign: /"mcp_config"|^(?=[\s\S]*?"manifest_version"\s*:\s*"0\.)[\s\S]*?"entry_point"/i,
  },
  registry: {
    ...manifest,
    label: 'server.json',
    variables: 'vscode',
    sign: /modelcontextprotocol\.io\/schemas|"registry_?Type"|^(?=[\s\S]*?"remotes")[\s\S]*?"(streamable-http|sse)"/i,
  },
  fastmcp: { ...manifest, label: 'FastMCP', variables: 'portable' },
} satisfies Record<string, FormatFacts>;

export type Format = keyof typeof formats;
export const FORMATS: Record<Format, FormatFacts> = formats;

export const EXPORT_FORMATS = [
  'portable',
  'vscode',
  'copilot',
  'claude-desktop',
  'cursor',
  'windsurf',
  'codex',
  'gemini',
  'gemini-extension',
  'opencode',
  'opencode-2',
  'cline',
  'zed',
  'kiro',
  'goose',
  'antigravity',
  'continue',
  'inspector',
  'mcporter',
  'agent-plugin',
] as const satisfies Format[];

/** The names that an entry's fields have in the host's own file. */
export function hostFields(format: Format): string[] {
  const { fields, spelled = {}, also = [], ignored = [], ours = [] } = FORMATS[format];
  const usual = [...COMMON_FIELDS, ...fields, ...ours].filter((field) => !(field in spelled));
  return [...usual, ...Object.values(spelled), ...also, ...ignored];
}

const outerByFormat: Partial<Record<Format, string[]>> = {};

/** The same, with only the first name of each that is inside another. */
export function outerFields(format: Format): string[] {
  outerByFormat[format] ??= hostFields(format).map((field) => field.split('.')[0] ?? '');
  return outerByFormat[format];
}

/** Only JSON is changed in place with its comments kept. */
export const isEditable = (format: Format) => FORMATS[format].language === 'json' && !FORMATS[format].isManifest;

/** VS Code adds a server's `PATH` to the inherited one, and so does a provider. Other hosts replace it. */
export const appendsPath = (format: Format) => format === 'literal' || FORMATS[format].variables === 'vscode';
