import { toolMistakes } from '#shared/apps/tool-mistakes.ts';
import { truncate } from '#shared/format.ts';
import { argumentSchema } from '#shared/items.ts';
import { asObject, asString, isObject, type Json, type JsonObject, pointerSegment } from '#shared/json.ts';
import { LISTS, type ListKind } from '#shared/mcp.ts';
import { itemIssues, legacyToolIssues } from '../protocol/spec-issues.ts';
import { checkToolSchema, type Flag } from './schema-rules.ts';

/** Controls, zero-width and direction marks, and tag characters. Joiners are left out: emoji and Persian need them. */
const HIDDEN = /(?![\t\n\r\u200c\u200d])[\p{Cc}\p{Cf}]/u;
const CAMEL_CASE = /^[a-z][a-zA-Z\d]+$/;
const EXPRESSION = /\{[+#./;?&]?[\w%.]+(\*|:\d+)?(,[\w%.]+(\*|:\d+)?)*\}/g;

export function checkHidden(value: Json | undefined, flag: Flag, at = ''): void {
  const found = typeof value === 'string' && HIDDEN.exec(value)?.[0];
  if (found)
    flag(
      'hidden-characters',
      `It holds the invisible U+${found.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}.`,
      at,
    );
  if (typeof value === 'object' && value !== null)
    for (const [key, child] of Object.entries(value))
      if (typeof child !== 'string' || HIDDEN.test(child)) checkHidden(child, flag, at + pointerSegment(key));
}

function checkTool(tool: JsonObject, name: string, flag: Flag): void {
  if (!/^[a-z][a-z\d]*(_[a-z\d]+)+$/.test(name)) flag('tool-name-style', 'The name is not verb_noun.');
  for (const field of ['inputSchema', 'outputSchema'] as const)
    if (isObject(tool[field])) checkToolSchema(tool[field], field, flag);
  for (const [message, pointer] of toolMistakes(tool)) flag('app-metadata', message, pointer);
}

function checkResource(item: JsonObject, address: string, name: string, flag: Flag): void {
  const filled = address.replace(EXPRESSION, 'x');
  if (!/^[a-z][\w+.-]*:/i.test(filled) && !address.startsWith('{')) flag('invalid-uri', 'It has no scheme.');
  else if (/[{}]/.test(filled) && 'uriTemplate' in item)
    flag('invalid-uri', 'A variable of the template is malformed.');
  if (item.mimeType === undefined && 'uri' in item) flag('missing-mime-type', 'It has no MIME type.');
  if (/^\p{Ll}|_/u.test(name)) flag('resource-name-style', `The name "${truncate(name, 80)}" is not in Title Case.`);
}

/** The rules that look at one item of a list. */
export function checkItem(kind: ListKind, raw: Json, isModern: boolean, flag: Flag): void {
  const item = asObject(raw);
  const issues = [...itemIssues(kind, raw), ...(kind === 'tools' && !isModern ? legacyToolIssues(item) : [])];
  for (const { pointer, message } of issues) flag('invalid-item', `It ${message}.`, pointer);
  const [name, identity] = [asString(item.name), asString(item[LISTS[kind].identity])];
  if (name === undefined || identity === undefined) return;
  checkHidden({ ...item, icons: undefined }, flag);
  if (kind === 'tools') checkTool(item, name, flag);
  else if (kind !== 'prompts') checkResource(item, identity, name, flag);
  else if (!CAMEL_CASE.test(name)) flag('prompt-name-style', 'The name is not in camelCase.');
  if ((kind === 'tools' || kind === 'prompts') && !asString(item.description)?.trim())
    flag('missing-description', 'It has no description.');
  for (const parameter of Object.keys(asObject(argumentSchema(kind, item).properties))) {
    const quoted = JSON.stringify(truncate(parameter, 80));
    if (!CAMEL_CASE.test(parameter))
      flag('parameter-name-style', `The parameter ${quoted} is not in descriptive camelCase.`);
  }
}
