import fs from 'node:fs';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { convertEntry, respelled } from '#shared/config/convert.ts';
import type { Definition, Destination, NamedDefinition, RunOn } from '#shared/config/definition.ts';
import { fromHost } from '#shared/config/dialects.ts';
import { putServer } from '#shared/config/edit.ts';
import { readEntry } from '#shared/config/entry.ts';
import { withoutBlanks } from '#shared/config/fields.ts';
import { FORMATS } from '#shared/config/formats.ts';
import { camelCase, NAMELESS, unusedName } from '#shared/config/naming.ts';
import { readPasted } from '#shared/config/paste.ts';
import { moveSecretsToInputs } from '#shared/config/secrets.ts';
import { Cancelled, Fault } from '#shared/failure.ts';
import type { ServerEntry, SourceFile } from '../config/entry.ts';
import { writeSetting } from '../config/settings.ts';
import { hash } from '../hash.ts';
import type { ServerRegistry } from '../servers/registry.ts';
import type { ServerParts } from '../servers/server.ts';
import { editJsoncFile } from '../storage/text-file.ts';

export interface EditingParts extends Pick<ServerParts, 'configuration' | 'launcher' | 'preferences'> {
  servers: ServerRegistry;
}

export interface Addition {
  server: NamedDefinition;
  destination: Destination;
  /** Where it came from, for the review. Absent when the user typed it, and so has seen it all. */
  origin?: string;
  answers?: Record<string, string>;
  runOn?: RunOn;
  /** The gallery that it comes from. */
  registry?: string;
}

type Draft = ReturnType<typeof draftEntry>;

const isSame = (a: Definition, b: Definition) => isDeepStrictEqual(withoutBlanks(a), withoutBlanks(b));

/** A saved server does not start where the workbench did, so a relative path needs the folder that the user had in mind. */
function anchored(definition: Definition, folder: string, file: SourceFile): Definition {
  if (definition.transport !== 'stdio' || definition.cwd !== undefined || file.owner?.path === folder)
    return definition;
  const isRelativeFile = (word: string) =>
    word !== '' && !path.isAbsolute(word) && fs.existsSync(path.join(folder, word));
  return [definition.command, ...definition.args].some(isRelativeFile) ? { ...definition, cwd: folder } : definition;
}

/** What would be written to a file: secrets made inputs, and the rest in the file's own format. */
export function draftEntry(server: NamedDefinition, name: string, file: SourceFile) {
  const saving = { env: process.env };
  const given = respelled({ ...server, name }, file.format, saving);
  const { answers, ...moved } = moveSecretsToInputs(given);
  const hasInputs = FORMATS[file.format].variables === 'vscode';
  if (!hasInputs && (Object.keys(answers).length > 0 || JSON.stringify(server.definition).includes('${input:'))) {
    throw new Fault('configuration', `"${name}" has a secret or an input, and ${file.label} cannot hold inputs.`, {
      hint: 'Save it to the user file or .vscode/mcp.json, or write ${NAME} to take the value from the environment.',
    });
  }
  const { entry, inputs, lost: ofFields } = convertEntry({ ...given, ...moved }, file.format, saving);
  const lost = [...new Set([...given.lost, ...ofFields])];
  if (lost.length > 0)
    throw new Fault('configuration', `"${name}" does not fit ${file.label}.`, { hint: lost.join('\n') });
  return { entry, inputs, answers, definition: readEntry(fromHost(entry, file.format)) };
}

/** `.mcp.json`, which the most hosts read, unless the server needs what only `.vscode/mcp.json` has, or is in that already. */
function folderFileFor({ configuration }: EditingParts, server: NamedDefinition): SourceFile {
  const [portable, vscode] = [configuration.fileFor('portable'), configuration.fileFor('vscode')];
  const namesake = configuration.entries.find(
    ({ name, source }) => name === server.name && source.path === vscode.path,
  );
  if (namesake && isSame(namesake.definition, draftEntry(server, server.name, vscode).definition)) return vscode;
  try {
    return draftEntry(server, server.name, portable).definition.dev ? vscode : portable;
  } catch (error) {
    if (error instanceof Fault) return vscode;
    throw error;
  }
}

const savedAs = ({ servers, configuration }: EditingParts, file: SourceFile, name: string) =>
  servers.find(configuration.identities.of(file.path, name).id)?.entry;

/** Writes a server to a file, replacing one of that name, and returns it as the file now has it. */
function writeServer(parts: EditingParts, file: SourceFile, name: string, draft: Draft): ServerEntry | undefined {
  const { configuration } = parts;
  const { settings, settingsFile } = configuration;
  editJsoncFile(file.path, (text) => putServer(text, file.format, name, draft.entry, draft.inputs));
  if (file.discovery && !configuration.isOn(file))
    writeSetting(settingsFile, 'discovery', { ...settings.discovery, [file.discovery]: true });
  parts.servers.reload();
  return savedAs(parts, file, name);
}

/** Saves servers to the user file, neither trusted nor started. None is saved if one does not fit. */
export async function* addUntrusted(parts: EditingParts, servers: NamedDefinition[]) {
  const file = parts.configuration.fileFor('user');
  const drafts = servers
    .map((server) => ({ ...server, definition: anchored(server.definition, process.cwd(), file) }))
    .map((server) => ({ name: server.name, draft: draftEntry(server, server.name, file) }));
  parts.servers.reload();
  for (const { name, draft } of drafts) {
    const isReplacing = savedAs(parts, file, name) !== undefined;
    const saved = writeServer(parts, file, name, draft);
    if (saved) await parts.launcher.saveAnswers(saved, draft.answers);
    yield { name, file: file.path, isReplacing };
  }
}

function plan(parts: EditingParts, { server, origin, runOn = { kind: 'local' } }: Addition, destination: Destination) {
  const { configuration } = parts;
  const file = destination === 'folder' ? folderFileFor(parts, server) : configuration.fileFor(destination);
  const folder = configuration.workspace?.folders[0]?.path ?? process.cwd();
  const given =
    origin || runOn.kind !== 'local' ? server : { ...server, definition: anchored(server.definition, folder, file) };
  // Adding the same server again finds the first one.
  const name = unusedName(server.name, (candidate) => {
    const other = configuration.entries.find((entry) => entry.name === candidate);
    const isBroken = configuration.problems.some(
      (problem) => problem.file === file.path && problem.server === candidate,
    );
    return other
      ? other.source.path !== file.path || !isSame(other.definition, draftEntry(given, candidate, file).definition)
      : isBroken;
  });
  const draft = draftEntry(given, name, file);
  const { definition, inputs } = draft;
  const entry = configuration.entryFor(file, { name, definition, inputs, format: file.format, path: [] });
  return { file, draft, entry: { ...entry, runOn } };
}

/** Saves a server and starts it. Whatever the user did not type is reviewed first. */
export async function addServer(parts: EditingParts, addition: Addition): Promise<string> {
  const { launcher } = parts;
  const { origin, registry, runOn } = addition;
  parts.servers.reload();
  let planned = plan(parts, addition, addition.destination);
  const refusal = launcher.refusal({ ...planned.entry, registry });
  if (refusal) throw new Fault('configuration', refusal);
  if (origin) {
    const shown = { ...planned.entry, source: { kind: planned.file.kind, label: origin } };
    const { destination = addition.destination } = await launcher.review(shown, { destination: addition.destination });
    planned = plan(parts, addition, destination);
  }
  const { file, draft, entry } = planned;
  const { id } = writeServer(parts, file, entry.name, draft) ?? entry;
  parts.preferences.change(id, {
    runOn,
    registry: registry ? { address: registry, definition: hash(entry.definition) } : undefined,
  });
  const saved = parts.servers.current(id).entry;
  await launcher.grantTrust(launcher.asker(saved));
  await parts.launcher.saveAnswers(saved, { ...addition.answers, ...draft.answers });
  void parts.servers.get(saved.id).restart();
  return saved.id;
}

/** Adds several, going on past those that the user turns down. */
export async function addServers(parts: EditingParts, additions: Addition[]): Promise<string[]> {
  const serverIds: string[] = [];
  for (const addition of additions) {
    try {
      serverIds.push(await addServer(parts, addition));
    } catch (error) {
      if (!(error instanceof Cancelled)) throw error;
    }
  }
  return serverIds;
}

export async function addPasted(parts: EditingParts, text: string, destination: Destination, origin = 'Pasted text') {
  const { servers, typed, skipped } = await readPasted(text, parts.configuration.surroundingsOf());
  // `node index.js` says nothing of the server, but its folder does.
  const ofFolder = camelCase(parts.configuration.workspace?.folders[0]?.name ?? '');
  for (const server of servers) if (typed && server.name === NAMELESS && ofFolder) server.name = ofFolder;
  const additions = servers.map((server) => ({ server, destination, origin: typed ? undefined : origin }));
  return { serverIds: await addServers(parts, additions), skipped };
}
