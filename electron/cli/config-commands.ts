import fs from 'node:fs';
import { describeProblem } from '#shared/config/definition.ts';
import { FORMATS } from '#shared/config/formats.ts';
import { parseJsonc } from '#shared/config/jsonc.ts';
import { readPasted } from '#shared/config/paste.ts';
import { MASK, mapSecrets } from '#shared/config/secrets.ts';
import { Fault, messageOf } from '#shared/failure.ts';
import { asObject, asString } from '#shared/json.ts';
import type { ServerEntry } from '../host/config/entry.ts';
import { addUntrusted } from '../host/editing/adding.ts';
import type { Host } from '../host/host.ts';
import { addKeptServers } from './kept/copies.ts';
import type { KeptFacts } from './kept/kept.ts';
import { formatColumns } from './output.ts';
import { EXIT, printDiagnostic, printResult } from './report.ts';
import type { TargetOptions } from './target.ts';
import { createTerminalHost } from './terminal-host.ts';

/** Only `--input` answers here: a listing must not make the keychain prompt. */
function describe({ launcher, answers, secrets }: Host, entry: ServerEntry, kept: KeptFacts | undefined) {
  const isSecret = (id: string) => entry.inputs.some((input) => input.id === id && input.password);
  const resolution = launcher.resolve(
    entry,
    Object.fromEntries(Object.entries(answers.given).map(([id, value]) => [id, isSecret(id) ? MASK : value])),
  );
  const { name, source, isDisabled: disabled, runOn } = entry;
  const forbidden = launcher.refusal(entry);
  const trusted = launcher.isTrusted(entry);
  const facts = {
    name,
    ...mapSecrets(resolution.definition, () => MASK),
    disabled,
    trusted,
    kept: kept !== undefined,
    state: kept?.state,
    forbidden,
    runOn,
    source: source.path ?? source.label,
  };
  const state = forbidden ? 'forbidden' : disabled ? 'disabled' : trusted ? 'trusted' : 'not trusted';
  return {
    facts: secrets.hide(facts),
    row: [name, source.label, kept ? `kept, ${kept.state}` : state, launcher.preview(entry, resolution).target],
  };
}

/** The problems, which follow, say the rest. */
function whyNone({ configuration }: Host, { config }: TargetOptions): string {
  const { problems, discovered, settingsFile, files } = configuration;
  if (problems.some(({ level }) => level === 'error'))
    return 'No server is configured here, because of the errors below.';
  if (config)
    return `No server is configured in ${config}, read in the ${FORMATS[files[0]?.format ?? 'portable'].label} format.`;
  const present = files.filter(
    ({ kind, path, format }) => kind === 'folder' && !FORMATS[format].sign && fs.existsSync(path),
  );
  const off = discovered.filter((discovery) => !configuration.isOn({ discovery }));
  return [
    'No server is configured here.',
    present.length > 0
      ? `There is none in ${present.map(({ label }) => label).join(', ')}.`
      : "This folder has no .mcp.json, and no other host's file with a server in it.",
    ...(off.length > 0
      ? [`Other hosts have files on this machine: turn on ${off.join(', ')} under "discovery" in ${settingsFile}.`]
      : []),
  ].join('\n');
}

export async function servers(options: TargetOptions): Promise<number> {
  const host = createTerminalHost(options);
  const kept = await addKeptServers(host, options);
  await host.servers.loadFrom(process.cwd(), options.config);
  const { problems } = host.configuration;
  const described = host.servers.all.map(({ entry }) =>
    describe(
      host,
      entry,
      kept.find(({ name }) => name === entry.name && host.servers.named(name).entry === entry),
    ),
  );
  if (options.json) {
    await printResult(`${JSON.stringify({ servers: described.map(({ facts }) => facts), problems })}\n`);
  } else {
    await printResult(formatColumns(described.map(({ row }) => row)));
    if (described.length === 0) printDiagnostic(whyNone(host, options));
    for (const problem of problems) printDiagnostic(`${problem.level}: ${describeProblem(problem)} (${problem.code})`);
  }
  return problems.some(({ code }) => code === 'parse-error') ? EXIT.usage : EXIT.success;
}

async function readAddition(json: string) {
  try {
    if (!asString(asObject(parseJsonc(json)).name))
      throw new Error('It needs a "name", beside a "command" or a "url".');
    return (await readPasted(json)).servers;
  } catch (error) {
    throw new Fault('configuration', `--add-mcp: ${messageOf(error)}`);
  }
}

/** The servers are saved, not trusted: JSON is often copied from elsewhere unread. */
export async function addMcp(payloads: string[], options: TargetOptions): Promise<number> {
  for await (const { name, file, isReplacing } of addUntrusted(
    createTerminalHost(options),
    (await Promise.all(payloads.map(readAddition))).flat(),
  ))
    await printResult(`${isReplacing ? `Replaced ${name} in` : `Added ${name} to`} ${file}\n`);
  return EXIT.success;
}
