// The lists with which a host switches a server off from outside its entry. They can only disable.

import path from 'node:path';
import { asArray, type JsonPath, valueAt } from '#shared/json.ts';
import type { SourceFile } from './entry.ts';
import type { UserPlaces } from './places.ts';
import type { SideFiles } from './reading.ts';

interface Scope {
  /** The folder that the server would work in. */
  project: string | undefined;
  places: UserPlaces;
  side: SideFiles;
  /** Whether the user's own files of that host may be read. */
  isOn(key: 'claude-code' | 'gemini'): boolean;
}

interface Switch {
  file: string;
  isOff(name: string): boolean;
}

/** What may switch off the servers of a file. */
export function switchesOf(source: SourceFile, { project, places, side, isOn }: Scope): Switch[] {
  const inProject = (...names: string[]) => (project ? names.map((name) => path.join(project, name)) : []);
  const at = (file: string, ...keys: JsonPath) => valueAt(side.document(file), keys);
  const flag = (file: string, ...keys: JsonPath): Switch[] =>
    at(file, ...keys) === false ? [{ file, isOff: () => true }] : [];
  function list(kind: 'denying' | 'allowing', file: string, ...keys: JsonPath): Switch[] {
    const names = new Set(asArray(at(file, ...keys)));
    return names.size > 0 ? [{ file, isOff: (name) => names.has(name) === (kind === 'denying') }] : [];
  }

  const { format, settingsFile, packageId } = source;
  if (settingsFile) return flag(settingsFile, 'isEnabled');
  if (format === 'gemini' || format === 'gemini-extension') {
    const ofUser = places.others.flatMap(([key, , file]) => (key === 'gemini' && isOn(key) ? file : []));
    return [source.path, ...inProject('.gemini/settings.json'), ...ofUser].flatMap((file) => [
      ...list('denying', file, 'mcp', 'excluded'),
      ...list('allowing', file, 'mcp', 'allowed'),
    ]);
  }
  const isShared = inProject('.mcp.json').includes(source.path);
  if (!isShared && source.discovery !== 'claude-code' && format !== 'claude-code') return [];
  const mayRead = isOn('claude-code');
  const settings = [
    ...inProject('.claude/settings.local.json', '.claude/settings.json'),
    ...(mayRead ? [path.join(places.claudeCode, 'settings.json')] : []),
  ];
  const state = format === 'claude-code' ? source.path : mayRead && places.claudeState;
  const keys = isShared ? ['disabledMcpServers', 'disabledMcpjsonServers'] : ['disabledMcpServers'];
  const spellings = project ? [project, project.replaceAll('\\', '/')] : [];
  return [
    ...spellings.flatMap((folder) =>
      keys.flatMap((key) => (state ? list('denying', state, 'projects', folder, key) : [])),
    ),
    ...settings.flatMap((file) => {
      if (packageId) return flag(file, 'enabledPlugins', packageId);
      return isShared ? list('denying', file, 'disabledMcpjsonServers') : [];
    }),
  ];
}
