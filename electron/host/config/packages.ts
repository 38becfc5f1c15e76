// The plugins and extensions that other hosts have installed, and what lies around a package's file.

import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { parse as parseEnvFile } from 'dotenv';
import { namedServerFiles, type Surroundings } from '#shared/config/packaged.ts';
import { asObject, asString, valueAt } from '#shared/json.ts';
import { shortHash } from '../hash.ts';
import { isInside } from '../paths.ts';
import type { SourceFile } from './entry.ts';
import { PLUGIN_MANIFESTS, type UserPlaces } from './places.ts';
import { namesIn, type SideFiles } from './reading.ts';

/** A plugin's manifest, and after it the files that it names. One outside the plugin is not the plugin's to name. */
export function withNamedFiles(file: SourceFile, side: SideFiles): SourceFile[] {
  if (file.format !== 'claude-plugin') return [file];
  const root = file.surroundings?.root ?? file.owner?.path ?? path.dirname(file.path);
  const named = namedServerFiles(side.document(file.path))
    .map((name) => path.resolve(root, name.replace('${CLAUDE_PLUGIN_ROOT}', '.')))
    .filter((place) => isInside(root, place));
  const labelOf = (place: string) => (file.kind === 'folder' ? path.relative(root, place) : file.label);
  return [
    file,
    ...named.map((place) => ({ ...file, path: place, format: 'portable' as const, label: labelOf(place) })),
  ];
}

export function claudePlugins({ claudeCode }: UserPlaces, project: string | undefined, side: SideFiles): SourceFile[] {
  const { plugins } = side.document(path.join(claudeCode, 'plugins', 'installed_plugins.json'));
  return Object.entries(asObject(plugins)).flatMap(([id, installs]) => {
    const here = [installs ?? []]
      .flat()
      .map(asObject)
      .filter(({ projectPath }) => (projectPath ?? project) === project);
    const root = asString((here.find(({ projectPath }) => projectPath) ?? here[0])?.installPath);
    if (!root) return [];
    const [plugin = id] = id.split('@');
    const chosen = valueAt(side.document(path.join(claudeCode, 'settings.json')), ['pluginConfigs', id, 'options']);
    const data = path.join(claudeCode, 'plugins', 'data', id.replace(/[^\w-]/g, '-'));
    const common = {
      kind: 'discovered',
      label: 'Claude Code plugin',
      discovery: 'claude-code',
      isReadOnly: true,
      packageId: id,
      surroundings: { root, data, plugin, chosen: asObject(chosen) },
    } as const;
    return [
      ...withNamedFiles(
        { ...common, path: path.join(root, '.claude-plugin', 'plugin.json'), format: 'claude-plugin' },
        side,
      ),
      { ...common, path: path.join(root, '.mcp.json'), format: 'portable' as const },
    ];
  });
}

export function geminiExtensions({ gemini }: UserPlaces): SourceFile[] {
  const folder = path.join(gemini, 'extensions');
  return namesIn(folder).map((name) => ({
    kind: 'discovered',
    label: 'Gemini CLI extension',
    discovery: 'gemini',
    path: path.join(folder, name, 'gemini-extension.json'),
    format: 'gemini-extension',
  }));
}

export function desktopExtensions({ claudeDesktop }: UserPlaces): SourceFile[] {
  const folder = path.join(claudeDesktop, 'Claude Extensions');
  return namesIn(folder).map((id) => ({
    kind: 'discovered',
    label: 'Claude Desktop extension',
    discovery: 'claude-desktop',
    path: path.join(folder, id, 'manifest.json'),
    format: 'mcpb',
    settingsFile: path.join(claudeDesktop, 'Claude Extensions Settings', `${id}.json`),
  }));
}

/** A project's plugin gets a data folder by its place, so that it cannot claim an installed one's by name. */
export const surroundingsAt = (root: string, dataFolder: string): Surroundings => ({
  root,
  data: path.join(dataFolder, 'plugins', shortHash(root)),
  home: homedir(),
  platform: process.platform,
});

export function surroundingsOf(file: SourceFile, dataFolder: string, side: SideFiles): Surroundings {
  const { format, owner, settingsFile } = file;
  const root = file.surroundings?.root ?? owner?.path ?? path.dirname(file.path);
  const found: Surroundings = { ...surroundingsAt(root, dataFolder), folder: owner?.path, file: file.path };
  if (format === 'portable')
    found.options = PLUGIN_MANIFESTS.map((name) => side.document(path.join(root, name)).userConfig)
      .filter(Boolean)
      .map(asObject)[0];
  if (format === 'gemini-extension') found.variables = parseEnvFile(side.text(path.join(root, '.env')));
  if (format === 'fastmcp')
    found.program = ['bin/fastmcp', 'Scripts/fastmcp.exe']
      .map((name) => path.join(root, '.venv', name))
      .find((program) => fs.existsSync(program));
  if (settingsFile) found.chosen = asObject(side.document(settingsFile).userConfig);
  return { ...found, ...file.surroundings };
}
