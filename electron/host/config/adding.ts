import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { Definition, NamedDefinition } from '#shared/config/definition.ts';
import { addInputs, putServer } from '#shared/config/edit.ts';
import { writeEntry } from '#shared/config/entry.ts';
import { unusedName } from '#shared/config/naming.ts';
import { readPasted } from '#shared/config/paste.ts';
import { moveSecretsToInputs } from '#shared/config/secrets.ts';
import { toVsCodeVariables } from '#shared/config/variables.ts';
import { Cancelled } from '#shared/failure.ts';
import type { Host } from '../host.ts';
import { fileServerId, type ServerEntry } from './entry.ts';
import { editJsoncFile } from './settings.ts';
import { userFile } from './sources.ts';

/** A saved server starts in the home folder, so a relative path needs the folder that the user had in mind. */
function anchored(definition: Definition, folder: string): Definition {
  if (definition.transport !== 'stdio' || definition.cwd !== undefined) return definition;
  const isRelativeFile = (word: string) =>
    word !== '' && !path.isAbsolute(word) && fs.existsSync(path.join(folder, word));
  return [definition.command, ...definition.args].some(isRelativeFile) ? { ...definition, cwd: folder } : definition;
}

async function addServer(host: Host, server: NamedDefinition, isTyped: boolean): Promise<string> {
  const { configuration, launcher } = host;
  const file = userFile(configuration.profileFolder);
  const spelled = server.format === 'portable' ? toVsCodeVariables(server.definition, process.env) : server.definition;
  const given = anchored(spelled, configuration.workspace?.folders[0]?.path ?? process.cwd());
  const prepare = (name: string) => moveSecretsToInputs({ ...server, name, definition: given });
  // Adding the same server again finds the first one.
  const name = unusedName(server.name, (candidate) =>
    configuration.entries.some(
      (entry) =>
        entry.name === candidate &&
        !(entry.source.path === file.path && isDeepStrictEqual(entry.definition, prepare(candidate).definition)),
    ),
  );
  const { definition, inputs, answers } = prepare(name);
  const id = fileServerId(file.path, name);
  const source = { kind: file.kind, label: 'Pasted text', path: file.path };
  const entry: ServerEntry = { id, name, definition, inputs, format: file.format, source };
  if (!isTyped) await launcher.review(entry);
  editJsoncFile(file.path, (text) =>
    addInputs(putServer(text, file.format, name, writeEntry(definition)), file.format, inputs),
  );
  host.reload();
  const saved = host.servers.get(id);
  await launcher.trust(saved.entry, answers);
  void saved.restart();
  return id;
}

/** Saves and starts the servers in pasted text. Secrets become inputs, and JSON and links are reviewed first. */
export async function addServers(host: Host, text: string): Promise<{ serverIds: string[]; skipped: string[] }> {
  const { servers, typed, skipped } = readPasted(text);
  const serverIds: string[] = [];
  host.reload();
  for (const server of servers) {
    try {
      serverIds.push(await addServer(host, server, typed));
    } catch (error) {
      if (!(error instanceof Cancelled)) throw error;
    }
  }
  return { serverIds, skipped };
}
