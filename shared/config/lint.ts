import { squeezed } from '../format.ts';
import { asObject, type JsonObject, type JsonPath } from '../json.ts';
import type { ConfigProblem } from './definition.ts';
import type { FileServer } from './file.ts';
import { COMMON_FIELDS, FORMATS } from './formats.ts';
import { OPTION_TABLES } from './remote-options.ts';
import { isSecretName } from './secrets.ts';

/** What is doubtful about an entry that can still run. */
export function lintEntry({ name, definition, format, path }: FileServer, entry: JsonObject): ConfigProblem[] {
  const problems: ConfigProblem[] = [];
  const report = (code: string, level: ConfigProblem['level'], place: JsonPath, message: string) =>
    problems.push({ code, level, server: name, path: [...path, ...place], message });

  if (!/^[a-z][a-zA-Z0-9]*$/.test(name)) {
    report('server-name', 'info', [], `"${name}" is not camelCase, which is the convention for server names.`);
  }
  const { fields, label } = FORMATS[format];
  for (const field of Object.keys(entry)) {
    if (COMMON_FIELDS.includes(field) || fields.includes(field)) continue;
    report('unsupported-field', 'warning', [field], `"${field}" is not a field of the ${label} format.`);
  }
  for (const [group, table] of Object.entries({ ...OPTION_TABLES, dev: { watch: true, debug: true } })) {
    const known = Object.keys(table).map(squeezed);
    for (const field of Object.keys(asObject(entry[group])).filter((key) => !known.includes(squeezed(key))))
      report('unsupported-field', 'warning', [group, field], `"${field}" is not a field of "${group}".`);
  }
  if (entry.sandbox && entry.sandboxEnabled === undefined)
    report('sandbox-off', 'warning', ['sandbox'], 'These rules do nothing without "sandboxEnabled": true.');
  const [field, values] = definition.transport === 'stdio' ? ['env', definition.env] : ['headers', definition.headers];
  for (const [key, value] of Object.entries(values ?? {})) {
    if (!isSecretName(key) || !value || value.includes('${')) continue;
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
