import { squeezed } from '../format.ts';
import { asObject, type JsonObject, type JsonPath } from '../json.ts';
import type { ConfigProblem, NamedDefinition } from './definition.ts';
import { OAUTH_ALIASES, withSpelling } from './entry.ts';
import { OPTION_TABLES } from './fields.ts';
import { FORMATS, hostFields, outerFields } from './formats.ts';
import { isOnlyReferences } from './references.ts';
import { isSecretName } from './secrets.ts';

type Doubt = Omit<ConfigProblem, 'server'>;

/** What is doubtful about an entry that can still run. Paths are relative to the entry. */
export function lintEntry({ name, definition, format }: NamedDefinition, written: JsonObject): Doubt[] {
  const problems: Doubt[] = [];
  const report = (code: string, level: ConfigProblem['level'], path: JsonPath, message: string) =>
    problems.push({ code, level, path, message });
  const { label, hasOwnNames, ignored } = FORMATS[format];
  const fields = outerFields(format);
  const entry = withSpelling(written, fields);

  if (!hasOwnNames && !/^([a-z][a-zA-Z0-9]*$|plugin:)/.test(name)) {
    report('server-name', 'info', [], `"${name}" is not camelCase, which is the convention for server names.`);
  }
  for (const field of Object.keys(entry).filter((key) => !fields.includes(key)))
    report('unsupported-field', 'warning', [field], `"${field}" is not a field of the ${label} format.`);
  for (const [group, table] of Object.entries(OPTION_TABLES)) {
    if (!entry[group] || ignored?.includes(group)) continue;
    const ofHost = hostFields(format).flatMap((field) => field.split(`${group}.`).slice(1));
    const known = [...Object.keys(table), ...ofHost, ...(group === 'oauth' ? OAUTH_ALIASES : [])].map(squeezed);
    for (const field of Object.keys(asObject(entry[group])).filter((key) => !known.includes(squeezed(key))))
      report('unsupported-field', 'warning', [group, field], `"${field}" is not a field of "${group}".`);
  }
  if (entry.sandbox && entry.sandboxEnabled === undefined)
    report('sandbox-off', 'warning', ['sandbox'], 'These rules do nothing without "sandboxEnabled": true.');
  const [field, values] = definition.transport === 'stdio' ? ['env', definition.env] : ['headers', definition.headers];
  for (const [key, value] of Object.entries(values ?? {})) {
    if (!isSecretName(key) || !value || value.includes('${')) continue;
    if (isOnlyReferences(value.replace(/^\w+ +/, ''), format)) continue;
    report('literal-secret', 'warning', [field, key], `${key} looks like a secret, and is written into the file.`);
  }
  if (definition.transport === 'stdio' && /(^|[\\/])docker(\.exe)?$/i.test(definition.command)) {
    const index = definition.args.findIndex((argument) => /^(--detach(=true)?|-[it]*d[it]*)$/.test(argument));
    if (index >= 0 && definition.args.slice(0, index).includes('run')) {
      report('docker-detached', 'warning', ['args', index], 'A detached container has no stdio to talk over. Use -i.');
    }
  }
  return problems;
}
