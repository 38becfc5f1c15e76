// Where each host keeps its files.

import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Format } from '#shared/config/formats.ts';
import type { DiscoveryKey } from '#shared/settings.ts';
import { applicationFolder } from '../paths.ts';
import { namesIn } from './reading.ts';

export const PLUGIN_MANIFESTS = ['.claude-plugin/', '.codex-plugin/', '.agent-plugin/', ''].map(
  (folder) => `${folder}plugin.json`,
);

/** A file in each open folder, or one of the user's that is read when its key is on. */
export type Place = [where: 'folder' | DiscoveryKey, format: Format, file: string];

/** What a server's own repository says of it. */
export const OF_PACKAGES: Place[] = [
  ...PLUGIN_MANIFESTS.map((file): Place => ['folder', 'claude-plugin', file]),
  ['folder', 'agent-plugin', 'mcp.json'],
  ['folder', 'gemini-extension', 'gemini-extension.json'],
  ['folder', 'fastmcp', 'fastmcp.json'],
  ['folder', 'mcpb', 'manifest.json'],
  ['folder', 'registry', 'server.json'],
];

export function userPlaces(env = process.env, platform = process.platform, home = homedir()) {
  const { join } = path;
  const isWindows = platform === 'win32';
  const app = applicationFolder(env, platform, home);
  const dotConfig = env.XDG_CONFIG_HOME || join(home, '.config');
  const system = (linux: string, mac: string, windows: string) =>
    isWindows ? windows : platform === 'darwin' ? join('/Library/Application Support', mac) : join('/etc', linux);

  const vsCode = join(app, 'Code', 'User');
  const claudeCode = env.CLAUDE_CONFIG_DIR || join(home, '.claude');
  const claudeState = join(env.CLAUDE_CONFIG_DIR || home, '.claude.json');
  const claudeSystem = system('claude-code', 'ClaudeCode', join(env.ProgramFiles || 'C:\\Program Files', 'ClaudeCode'));
  // The packaged app has a folder of its own, and may have left a stale file in the usual one.
  const packages = join(env.LOCALAPPDATA || join(home, 'AppData', 'Local'), 'Packages');
  const claudeDesktop =
    (isWindows ? namesIn(packages) : [])
      .filter((name) => name.startsWith('Claude_'))
      .map((name) => join(packages, name, 'LocalCache', 'Roaming', 'Claude'))
      .find((folder) => fs.existsSync(folder)) ?? join(app, 'Claude');
  const gemini = join(env.GEMINI_CLI_HOME || home, '.gemini');
  const geminiSystem = system('gemini-cli', 'GeminiCli', join(env.ProgramData || 'C:\\ProgramData', 'gemini-cli'));
  const cline = (...folder: string[]) => join(...folder, 'settings', 'cline_mcp_settings.json');

  const goose = isWindows ? join(app, 'Block', 'goose', 'config') : join(dotConfig, 'goose');
  const profiles = join(vsCode, 'profiles');
  const copilot: Place = ['copilot', 'copilot', join(env.COPILOT_HOME || join(home, '.copilot'), 'mcp-config.json')];

  /** The files that rank below the user's own, highest first. */
  const others: Place[] = [
    ['vscode', 'vscode', join(vsCode, 'mcp.json')],
    ...namesIn(profiles).map((id): Place => ['vscode', 'vscode', join(profiles, id, 'mcp.json')]),
    ['folder', 'settings', '.vscode/settings.json'],
    ['vscode', 'settings', join(vsCode, 'settings.json')],
    ['folder', 'devcontainer', '.devcontainer/devcontainer.json'],
    ['folder', 'devcontainer', '.devcontainer.json'],
    copilot,
    ['claude-desktop', 'claude-desktop', join(claudeDesktop, 'claude_desktop_config.json')],
    ['cursor-global', 'cursor', join(home, '.cursor', 'mcp.json')],
    ['folder', 'cursor', '.cursor/mcp.json'],
    ['windsurf', 'windsurf', join(home, '.codeium', 'windsurf', 'mcp_config.json')],
    ['claude-code', 'claude-code', claudeState],
    ['folder', 'copilot', '.github/mcp.json'],
    ['folder', 'codex', '.codex/config.toml'],
    ['folder', 'gemini', '.gemini/settings.json'],
    ['folder', 'opencode', 'opencode.json'],
    ['folder', 'opencode', 'opencode.jsonc'],
    ['folder', 'zed', '.zed/settings.json'],
    ['folder', 'kiro', '.kiro/settings/mcp.json'],
    ['folder', 'windsurf', '.devin/mcp_config.json'],
    ['folder', 'antigravity', '.agents/mcp_config.json'],
    ['folder', 'mcporter', 'config/mcporter.json'],
    ['claude-code', 'portable', join(claudeSystem, 'managed-mcp.json')],
    ['windsurf', 'windsurf', join(isWindows ? app : dotConfig, 'devin', 'mcp_config.json')],
    ['codex', 'codex', join(env.CODEX_HOME || join(home, '.codex'), 'config.toml')],
    ['gemini', 'gemini', join(geminiSystem, 'settings.json')],
    ['gemini', 'gemini', join(gemini, 'settings.json')],
    ['gemini', 'gemini', join(geminiSystem, 'system-defaults.json')],
    ['opencode', 'opencode', join(dotConfig, 'opencode', 'opencode.json')],
    ['opencode', 'opencode', join(dotConfig, 'opencode', 'opencode.jsonc')],
    ['cline', 'cline', env.CLINE_MCP_SETTINGS_PATH || cline(env.CLINE_DIR || join(home, '.cline'), 'data')],
    ['cline', 'cline', cline(vsCode, 'globalStorage', 'saoudrizwan.claude-dev')],
    ['zed', 'zed', join(dotConfig, 'zed', 'settings.json')],
    ['zed', 'zed', join(app, 'Zed', 'settings.json')],
    ['kiro', 'kiro', join(home, '.kiro', 'settings', 'mcp.json')],
    ['goose', 'goose', join(goose, 'config.yaml')],
    ['antigravity', 'antigravity', join(home, '.gemini', 'config', 'mcp_config.json')],
    ['antigravity', 'antigravity', join(home, '.gemini', 'antigravity', 'mcp_config.json')],
    ['continue', 'continue', join(home, '.continue', 'config.yaml')],
    ['inspector', 'inspector', env.MCP_CATALOG_PATH || join(home, '.mcp-inspector', 'mcp.json')],
    ['mcporter', 'mcporter', join(home, '.mcporter', 'mcporter.json')],
  ];
  return { vsCode, copilot, claudeCode, claudeState, claudeDesktop, gemini, others };
}

export type UserPlaces = ReturnType<typeof userPlaces>;
