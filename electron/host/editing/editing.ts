import { isDeepStrictEqual } from 'node:util';
import type { RunOn } from '#shared/config/definition.ts';
import { putServer, renameProperty, setValue, valueIn } from '#shared/config/edit.ts';
import { FORM_FIELDS, readEntry, writeEntry } from '#shared/config/entry.ts';
import { withoutBlanks } from '#shared/config/fields.ts';
import { movesForSecret, secretsIn } from '#shared/config/secrets.ts';
import type { ServerFields } from '#shared/contract.ts';
import { Fault } from '#shared/failure.ts';
import { asArray, asObject } from '#shared/json.ts';
import { RULE_FOR } from '#shared/sandbox.ts';
import type { Approvals } from '../approvals/approvals.ts';
import type { Accounts } from '../auth/accounts.ts';
import type { ServerEntry } from '../config/entry.ts';
import type { Trust } from '../launch/trust.ts';
import type { InputAnswers } from '../secrets/answers.ts';
import { editJsoncFile } from '../storage/text-file.ts';
import { draftEntry, type EditingParts } from './adding.ts';
import { definitionOf, type Edited, formFields, placeOf, rawEntry, withFields } from './fields.ts';

/** All that keeps something for a server. */
export interface KeepingParts extends EditingParts {
  trust: Trust;
  answers: InputAnswers;
  approvals: Approvals;
  accounts: Accounts;
}

/**
 * Makes an edit that the user asked for. Since they made it, their trust and answers move to the new definition,
 * unless the file had changed in another way too.
 */
async function editEntry(
  parts: KeepingParts,
  serverId: string,
  edit: (text: string, entry: ServerEntry) => Edited,
): Promise<void> {
  const { launcher, servers, configuration, answers } = parts;
  const { entry } = servers.current(serverId);
  const before = launcher.asker(entry);
  const wasTrusted = launcher.isTrusted(entry, before);
  let edited: Edited = { text: '' };
  editJsoncFile(placeOf(entry).file, (text) => {
    edited = edit(text, entry);
    return edited.text;
  });
  if (edited.movedTo) configuration.identities.move(serverId, edited.movedTo, edited.name ?? entry.name);
  else if (edited.name) configuration.identities.rename(serverId, edited.name);
  await servers.reloadThen(async () => {
    const saved = servers.find(serverId)?.entry;
    if (!saved) return;
    await answers.passOn(before, launcher.asker(saved));
    if (wasTrusted) await launcher.grantTrust(launcher.asker(saved));
    await launcher.saveAnswers(saved, edited.answers ?? {});
  });
}

/** Takes an entry out of the folder's `.mcp.json`, which cannot keep a secret, and into its `.vscode/mcp.json`. */
function movedForSecret(
  parts: KeepingParts,
  text: string,
  entry: ServerEntry,
  name: string,
  fields: ServerFields,
): Edited {
  const file = parts.configuration.files.find(
    ({ format, owner }) => format === 'vscode' && owner?.path === entry.owner?.path,
  );
  if (!file) throw new Fault('configuration', `Open the folder of ${entry.source.path} first.`);
  const unshown = Object.entries(writeEntry(entry.definition)).filter(
    ([key]) => !FORM_FIELDS.some((field) => field === key),
  );
  const dev = withoutBlanks({ ...entry.definition.dev, watch: fields.dev?.watch });
  const definition = readEntry(withoutBlanks(asObject({ ...Object.fromEntries(unshown), ...fields, dev })));
  const { entry: written, inputs, answers } = draftEntry({ ...entry, definition }, name, file);
  editJsoncFile(file.path, (other) => {
    if (parts.configuration.problems.some((problem) => problem.file === file.path && problem.server === name))
      throw new Fault('configuration', `${file.label} has a server named "${name}" already.`);
    return putServer(other, file.format, name, written, inputs);
  });
  return { text: setValue(text, placeOf(entry).path, undefined), name, movedTo: file.path, answers };
}

interface FormEdit {
  name: string;
  shown: Omit<FormEdit, 'shown'>;
  fields: ServerFields;
  runOn: RunOn;
}

export function saveFields(
  parts: KeepingParts,
  serverId: string,
  { name, shown, fields, runOn }: FormEdit,
): Promise<void> {
  return editEntry(parts, serverId, (text, entry) => {
    const { file, path } = placeOf(entry);
    const now = [entry.name, formFields(rawEntry(text, path), entry.format), entry.runOn];
    if (!isDeepStrictEqual(now, [shown.name, formFields(asObject(shown.fields)), shown.runOn])) {
      throw new Fault(
        'configuration',
        `This server was changed in ${file} while the form was open, so nothing was saved.`,
      );
    }
    const isRenamed = name !== entry.name;
    const isTaken =
      parts.configuration.entries.some((other) => other.name === name) ||
      valueIn(text, [...path.slice(0, -1), name]) !== undefined;
    if (isRenamed && isTaken) throw new Fault('configuration', `Another server is named "${name}".`);
    const edited = movesForSecret(entry.source, entry.definition, definitionOf(fields))
      ? movedForSecret(parts, text, entry, name, fields)
      : withFields(text, entry, fields, secretsIn(entry.definition));
    parts.preferences.change(serverId, { runOn });
    return isRenamed && !edited.movedTo ? { ...edited, name, text: renameProperty(edited.text, path, name) } : edited;
  });
}

export async function moveSecrets(parts: KeepingParts, serverId: string): Promise<void> {
  await editEntry(parts, serverId, (text, entry) =>
    withFields(text, entry, formFields(rawEntry(text, placeOf(entry).path), entry.format), new Set()),
  );
}

export async function allowInSandbox(
  parts: KeepingParts,
  serverId: string,
  kind: keyof typeof RULE_FOR,
  allowance: string,
): Promise<void> {
  await editEntry(parts, serverId, (text, entry) => {
    const path = [...placeOf(entry).path, ...RULE_FOR[kind].split('.')];
    const isAllowed = asArray(valueIn(text, path)).includes(allowance);
    return { text: isAllowed ? text : setValue(text, [...path, -1], allowance) };
  });
}

/** Deletes a server with all that it was given. Its history stays, under an id that no other server gets. */
export async function removeServer(parts: KeepingParts, serverId: string): Promise<void> {
  const { servers, configuration, preferences, trust, approvals, accounts, answers } = parts;
  const { entry, catalog } = servers.get(serverId);
  if (entry.source.path) {
    const { file, path } = placeOf(entry);
    editJsoncFile(file, (text) => setValue(text, path, undefined));
    configuration.identities.remove(serverId);
    for (const list of Object.values(catalog)) list.clear();
  }
  servers.removeUnsaved(serverId);
  servers.reload();
  preferences.forget(serverId);
  trust.reset(serverId);
  for (const { id } of approvals.list().filter((approval) => approval.serverId === serverId)) approvals.revoke(id);
  for (const { id } of accounts.vault.list().filter((account) => serverId in account.servers))
    accounts.change(id, ({ servers: { [serverId]: _, ...others } }) => ({ servers: others }));
  await answers.clear((saved) => saved.serverId === serverId);
}
