import { SETTING_KEYS, SETTINGS } from '../settings.ts';
import { DEV_FIELD, LIMITING_FIELDS, PROCESS_FIELDS, REMOTE_FIELDS, STDIO_FIELDS, schemasOf } from './fields.ts';
import { FORMATS, type Format, outerFields } from './formats.ts';

const text = (description: string) => ({ type: 'string', description });
const object = (description: string, properties: object) => ({ type: 'object', description, properties });

const FIELDS: Record<string, object> = {
  type: { ...text('The transport. Inferred when left out.'), examples: ['stdio', 'http', 'sse'] },
  url: text('An http, https, unix or pipe address.'),
  serverUrl: text('An http or https address.'),
  ...schemasOf({ ...PROCESS_FIELDS, ...STDIO_FIELDS, ...REMOTE_FIELDS, ...LIMITING_FIELDS, dev: DEV_FIELD }),
};

const inputs = {
  type: 'array',
  description: 'Values that are asked for at the first start, and used as ${input:id}.',
  items: {
    ...object('An input.', {
      id: text('Its name in ${input:id}.'),
      type: { enum: ['promptString', 'pickString', 'command'] },
      description: text('The question.'),
      default: text('The suggested answer.'),
      password: { type: 'boolean', description: 'Hides and masks the answer.' },
      options: { type: 'array', description: 'The choices of a pickString.' },
    }),
    required: ['id', 'type'],
  },
};

const LIKE_JSONC = { allowComments: true, allowTrailingCommas: true };

/** The schema that the editor completes a file from. Without a format, it is that of the settings. */
export function editorSchema(format: Format | undefined): object {
  if (!format) {
    const described = SETTING_KEYS.map((key) => [
      key,
      { ...SETTINGS[key].schema, description: SETTINGS[key].about, default: SETTINGS[key].default },
    ]);
    return { ...LIKE_JSONC, ...object('Settings of MCP Workbench.', Object.fromEntries(described)) };
  }
  const { root, map, variables, isManifest, hasOwnNames } = FORMATS[format];
  if (isManifest || variables === 'opencode') return LIKE_JSONC;
  // Another host may give the same name another type or unit, so its fields are only named.
  const fields = outerFields(format).map((field) => [field, hasOwnNames ? {} : (FIELDS[field] ?? {})]);
  const server = {
    ...object('A server.', Object.fromEntries(fields)),
    defaultSnippets: [
      { label: 'stdio', body: { type: 'stdio', command: '$1', args: ['$2'] } },
      { label: 'http', body: { type: 'http', url: '$1' } },
    ],
  };
  const holder = {
    [map]: { type: 'object', description: 'Servers by name.', additionalProperties: server },
    ...(variables === 'vscode' && { inputs, sandbox: FIELDS.sandbox }),
  };
  return {
    ...LIKE_JSONC,
    properties: root.reduceRight<object>((properties, key) => ({ [key]: { properties } }), holder),
  };
}
