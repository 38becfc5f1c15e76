import { parseTemplate } from 'url-template';
import { asArray, asObject, asString, type Json, type JsonObject } from './json.ts';
import type { CatalogKind, ListKind } from './mcp.ts';

/** Names one tool, resource, template or prompt of one server. */
export interface ItemRef {
  serverId: string;
  kind: ListKind;
  key: string;
}

/** A stored draft's key is this, then its item's id. */
export const DRAFT_PREFIX = 'draft:';

/** An item or a skill. */
export type ListedRef = Omit<ItemRef, 'kind'> & { kind: CatalogKind };

export const itemId = ({ serverId, kind, key }: ListedRef) => `${serverId}/${kind}/${key}`;

/** A skill's name and description are in its frontmatter. */
export const describedBy = (kind: CatalogKind, item: Json | undefined) =>
  asObject(kind === 'skills' ? asObject(item).frontmatter : item);

export const titleOf = (item: JsonObject) => asString(item.title) || asString(asObject(item.annotations).title);

export const isReadOnly = (tool: JsonObject) => asObject(tool.annotations).readOnlyHint === true;

/** The standard's key wins over ChatGPT's, which other hosts do not read. */
export function isVisibleTo(caller: 'model' | 'app', tool: JsonObject, readsOpenAi = true): boolean {
  const meta = asObject(tool._meta);
  const { visibility } = asObject(meta.ui);
  if (Array.isArray(visibility)) return visibility.includes(caller);
  if (!readsOpenAi) return true;
  return caller === 'model' ? meta['openai/visibility'] !== 'private' : meta['openai/widgetAccessible'] !== false;
}

function templateSchema(template: string): JsonObject {
  const properties: [string, JsonObject][] = [];
  const required: string[] = [];
  for (const [, operator = '', list = ''] of template.matchAll(/\{([+#./;?&]?)([^{}]+)\}/g)) {
    for (const variable of list.split(',')) {
      const name = variable.replace(/\*$|:\d+$/, '');
      properties.push([
        name,
        variable.endsWith('*') ? { type: 'array', items: { type: 'string' } } : { type: 'string' },
      ]);
      if ((operator === '' || operator === '+') && !required.includes(name)) required.push(name);
    }
  }
  return { type: 'object', properties: Object.fromEntries(properties), required };
}

function promptSchema(prompt: JsonObject): JsonObject {
  const parameters = asArray(prompt.arguments).map(asObject);
  return {
    type: 'object',
    properties: Object.fromEntries(
      parameters.map(({ name, title, description }) => [String(name), { type: 'string', title, description }]),
    ),
    required: parameters.filter(({ required }) => required === true).map(({ name }) => String(name)),
  };
}

/** What an item takes, as a JSON Schema, so that one form serves all four kinds. */
export function argumentSchema(kind: ListKind, item: JsonObject): JsonObject {
  if (kind === 'tools') return asObject(item.inputSchema);
  if (kind === 'templates') return templateSchema(asString(item.uriTemplate) ?? '');
  return kind === 'prompts' ? promptSchema(item) : { type: 'object' };
}

export function expandTemplate(template: JsonObject, values: JsonObject): string {
  // The round trip drops the prototype, so that a variable named "constructor" is unset.
  const variables = Object.assign(Object.create(null), JSON.parse(JSON.stringify(values)));
  return parseTemplate(asString(template.uriTemplate) ?? '').expand(variables);
}
