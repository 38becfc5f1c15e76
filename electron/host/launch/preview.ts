import fs from 'node:fs';
import path from 'node:path';
import { joinWords } from '#shared/config/command-line.ts';
import type { LaunchPreview, SandboxRules } from '#shared/config/definition.ts';
import { usesOAuth } from '#shared/config/definition.ts';
import { MASK, mapSecrets } from '#shared/config/secrets.ts';
import type { ServerEntry } from '../config/entry.ts';
import { absolute, linkedOptionFiles, linkedOutside, type Resolution, withFileVariables } from '../config/resolve.ts';
import { describeRunOn } from './remote.ts';

export const canConfine = (platform = process.platform) => platform !== 'win32';

/** What the user agrees to by trusting a sandboxed server. */
export function describeSandbox({ filesystem, network }: SandboxRules = {}, platform = process.platform): string {
  if (!canConfine(platform))
    return 'Asked for, but Windows has none. If you start the server, it runs unconfined: it can read and change all your files, credentials included, and reach any address.';
  const list = (label: string, items: string[] | undefined, otherwise?: string) =>
    items?.length ? `${label} ${items.join(', ')}` : otherwise;
  return [
    list('May write to', filesystem?.allowWrite, 'May write only to a scratch folder'),
    list('May not write to', filesystem?.denyWrite),
    "May read your files, but not the usual stores of credentials: keys, cloud and package logins, keyrings, browser profiles, shell histories, other hosts' configuration and the workbench's data",
    list('May also read', filesystem?.allowRead),
    list('May not read', filesystem?.denyRead),
    list('May reach', network?.allowedDomains, 'No network'),
    list('May not reach', network?.deniedDomains),
    'Its tools run without confirmation',
  ]
    .filter(Boolean)
    .join('\n');
}

const describeOptions = (options: object) =>
  Object.entries(options)
    .map(([name, value]) => `${name}: ${value}`)
    .join('\n');

/** A value that is drawn as dots would not show where it came from, and a link would not show where it leads. */
function describeReads(entry: ServerEntry, { reads, definition }: Resolution): string[] {
  const { path: file = '' } = entry.source;
  const real = (place: string) => (fs.existsSync(place) ? fs.realpathSync(place) : place);
  const envFile = definition.transport === 'stdio' && definition.envFile;
  const linked = [file, envFile].flatMap((place) => (place && linkedOutside(entry, place)) || []);
  return [
    ...reads.map(
      ({ kind, name }) => `the ${kind} ${kind === 'file' ? real(absolute(path.dirname(file), name)) : name}`,
    ),
    ...[...linked, ...linkedOptionFiles(entry, definition)].map((place) => `the file ${place}, through a link`),
  ];
}

/** What the user is asked to trust. */
export function previewOf(entry: ServerEntry, resolution: Resolution): LaunchPreview {
  const { runOn } = entry;
  const masked = mapSecrets(withFileVariables(resolution), () => MASK);
  const notes: Record<string, string> = {};
  const reads = describeReads(entry, resolution);
  if (reads.length > 0) notes.Reads = reads.join('\n');
  if (masked.dev?.watch) notes.Watches = masked.dev.watch.join(', ');
  if (masked.dev?.debug?.debugpyPath) notes.Debugger = masked.dev.debug.debugpyPath;
  if (masked.transport !== 'stdio') {
    const { transport, url, headers, headersHelper, launch, oauth, tls } = masked;
    if (headersHelper) notes['Headers from'] = headersHelper;
    if (oauth) notes['Sign-in'] = describeOptions(oauth);
    if (!usesOAuth({ headers }))
      notes.Credentials = oauth
        ? 'OAuth. The Authorization header is not sent.'
        : 'The Authorization header. OAuth is not tried.';
    if (tls) notes.Certificates = describeOptions(tls);
    if (launch) notes['First runs'] = joinWords([launch.command, ...launch.args]);
    return { transport, target: url, headers, env: launch?.env, notes };
  }
  const { transport, command, args, cwd, env, envFile } = masked;
  if (runOn.kind !== 'local') notes['Runs on'] = describeRunOn(runOn);
  if (masked.sandboxEnabled) notes.Sandbox = describeSandbox(masked.sandbox);
  return { transport, target: joinWords([command, ...args]), cwd, env, envFile, notes };
}
