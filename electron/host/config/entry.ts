import path from 'node:path';
import type { ClientOptions } from '#shared/client-options.ts';
import type { Definition, NamedDefinition, RunOn, Source } from '#shared/config/definition.ts';
import type { Format } from '#shared/config/formats.ts';
import { suggestName } from '#shared/config/naming.ts';
import type { Surroundings } from '#shared/config/packaged.ts';
import { MASK, mapSecrets } from '#shared/config/secrets.ts';
import type { JsonPath } from '#shared/json.ts';
import type { ProtocolChoice } from '#shared/mcp.ts';
import type { DiscoveryKey } from '#shared/settings.ts';
import { shortHash } from '../hash.ts';

/** A file that may define servers. */
export interface SourceFile extends Source {
  path: string;
  format: Format;
  owner?: ServerEntry['owner'];
  /** The switch for this file, if it is another host's and not in the folder. */
  discovery?: DiscoveryKey;
  /** For what another host has installed: its id there, or the file with the user's choices, and where it is. */
  packageId?: string;
  settingsFile?: string;
  surroundings?: Surroundings;
}

/** A server that the workbench knows of, running or not. */
export interface ServerEntry extends NamedDefinition {
  /** All that is kept for the server hangs on this. It outlasts a rename, and no later server gets it. */
  id: string;
  /** It was first in another file. */
  isMoved?: boolean;
  source: Source;
  /** The folder whose file defines the server. */
  owner?: { name: string; path: string };
  /** Where the entry is in its file. */
  path?: JsonPath;
  runOn: RunOn;
  /** A provider's last word on the definition, just before a start. */
  complete?(): Promise<Definition>;
  /** From a provider. Another one outdates the cached lists. */
  version?: string;
  /** Its host's settings disable it. That is no part of the definition, and so none of what was trusted. */
  isSwitchedOff?: boolean;
  /** What a saved call adds to one process. It has a consent of its own, and is no part of the definition. */
  forTest?: { env: Record<string, string | null>; tempFolder?: string };
  /** The rest comes from the user's preferences. */
  protocol?: ProtocolChoice;
  client?: ClientOptions;
  isDisabled?: boolean;
  startsOnOpen?: boolean;
  /** The gallery that it was installed from, if it is unchanged since. */
  registry?: string;
}

/** One that no file defines, so its variables are not expanded. */
export function literalEntry(id: string, name: string, definition: Definition, source: Source): ServerEntry {
  return { id, name, definition, source, format: 'literal', inputs: [], runOn: { kind: 'local' } };
}

/** A command or address that the user gave on the command line. Their shell has expanded it already. */
export function targetEntry(definition: Definition): ServerEntry {
  const id = shortHash(mapSecrets(definition, () => MASK));
  return literalEntry(id, suggestName(definition), definition, { kind: 'target', label: 'Command line' });
}

/** A target that was given a name in this folder, by `start`. */
export function keptEntry(name: string, definition: Definition): ServerEntry {
  const folder = process.cwd();
  const id = shortHash(targetEntry(definition).id, name, folder);
  const entry = literalEntry(id, name, definition, { kind: 'target', label: 'Kept by a command' });
  return { ...entry, owner: { name: path.basename(folder), path: folder } };
}

/** The bundled demo runs on the workbench's own binary, so it needs no installed Node. */
export function demoEntry(): ServerEntry {
  const definition: Definition = {
    transport: 'stdio',
    command: process.execPath,
    args: [path.join(__dirname, 'demo.cjs')],
    env: { ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: null },
  };
  return literalEntry('demo', 'demo', definition, { kind: 'demo', label: 'Bundled demo' });
}
