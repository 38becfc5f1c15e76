import * as spec from '@modelcontextprotocol/core';
import type { ZodType } from 'zod';
import type { Issue } from '#shared/failure.ts';
import { asArray, asObject, isObject, isString, type Json, type JsonObject, pointerSegment } from '#shared/json.ts';
import type { ListKind } from '#shared/mcp.ts';
import { paramHeaderIssues } from './param-headers.ts';

const MOST_ISSUES = 20;
const ITEM_TYPES = {
  tools: spec.ToolSchema,
  resources: spec.ResourceSchema,
  templates: spec.ResourceTemplateSchema,
  prompts: spec.PromptSchema,
} as const;
const PAGE_TYPES = {
  tools: spec.ListToolsResultSchema,
  resources: spec.ListResourcesResultSchema,
  templates: spec.ListResourceTemplatesResultSchema,
  prompts: spec.ListPromptsResultSchema,
} as const;
const USES = {
  tools: [spec.CallToolResultSchema, 'content'],
  resources: [spec.ReadResourceResultSchema, 'contents'],
  templates: [spec.ReadResourceResultSchema, 'contents'],
  prompts: [spec.GetPromptResultSchema, 'messages'],
} as const;
const BLOCK_TYPES = new Map<unknown, ZodType>([
  ['text', spec.TextContentSchema],
  ['image', spec.ImageContentSchema],
  ['audio', spec.AudioContentSchema],
  ['resource', spec.EmbeddedResourceSchema],
  ['resource_link', spec.ResourceLinkSchema],
]);

const reword = (message: string) =>
  message
    .replace(/^Invalid input: expected \w+, received undefined$/, 'is missing')
    .replace(/^Invalid (?:input|option): expected (.+?)(?:, received (.+))?$/, (_, expected, found) =>
      found ? `must be of type ${expected.replace('record', 'object')}, not ${found}` : `must be ${expected}`,
    )
    .replace(/^Invalid (.+)/, (_, what) => (what === 'input' ? 'is not valid' : `is not a valid ${what}`));

function specIssues(schema: ZodType, value: unknown, at = ''): Issue[] {
  const { issues = [] } = schema.safeParse(value).error ?? {};
  return issues.map(({ path, message }) => ({
    pointer: at + path.map((step) => pointerSegment(String(step))).join(''),
    message: reword(message),
  }));
}

const unless = (isRight: boolean, pointer: string, message: string): Issue[] => (isRight ? [] : [{ pointer, message }]);

/** The report, the chat and an item's page each ask about the same items. */
const issuesByItem = new WeakMap<JsonObject, Issue[]>();

/** How an item of a list breaks the specification. */
export function itemIssues(kind: ListKind, raw: Json): Issue[] {
  const item = asObject(raw);
  const issues = issuesByItem.get(item) ?? [
    ...specIssues(ITEM_TYPES[kind], raw),
    ...paramHeaderIssues(asObject(item.inputSchema)),
  ];
  issuesByItem.set(item, issues);
  return issues;
}

/** What revisions before 2026-07-28 ask of a tool besides. */
export function legacyToolIssues(tool: JsonObject): Issue[] {
  const { type, required = [] } = asObject(tool.outputSchema);
  return [
    ...unless(!isObject(tool.outputSchema) || type === 'object', '/outputSchema/type', 'must be "object"'),
    ...unless(!Array.isArray(required) || required.every(isString), '/outputSchema/required', 'must hold strings'),
    ...['inputSchema', 'outputSchema'].flatMap((field) =>
      Object.entries(asObject(asObject(tool[field]).properties)).flatMap(([name, schema]) =>
        unless(
          typeof schema !== 'boolean',
          `/${field}/properties${pointerSegment(name)}`,
          `must be an object, such as {}, and not ${schema}`,
        ),
      ),
    ),
  ];
}

/** What 2026-07-28 asks of every result, and of those that a client may keep. */
export function modernIssues({ resultType, ttlMs, cacheScope }: JsonObject, isCacheable: boolean): Issue[] {
  const field = (name: string, value: Json | undefined, isRight: boolean, wanted: string) =>
    unless(isRight, `/${name}`, value === undefined ? 'is missing' : `must be ${wanted}`);
  const typeIssues = field('resultType', resultType, resultType === 'complete', '"complete"');
  if (!isCacheable) return typeIssues;
  return [
    ...typeIssues,
    ...field('ttlMs', ttlMs, Number.isSafeInteger(ttlMs) && Number(ttlMs) >= 0, 'an integer of 0 or more'),
    ...field('cacheScope', cacheScope, cacheScope === 'public' || cacheScope === 'private', '"public" or "private"'),
  ];
}

/** How the answer to `initialize` or `server/discover` breaks the specification. */
export const handshakeIssues = (result: JsonObject, isModern: boolean): Issue[] =>
  isModern
    ? [...specIssues(spec.DiscoverResultSchema, result), ...modernIssues(result, true)]
    : specIssues(spec.InitializeResultSchema, result);

/** How a page of a list breaks the specification, apart from its items. */
export const pageIssues = (kind: ListKind, frame: JsonObject, isModern: boolean): Issue[] => [
  ...specIssues(PAGE_TYPES[kind], frame),
  ...(isModern ? modernIssues(frame, true) : []),
];

export const samplingIssues = (params: JsonObject) =>
  specIssues(spec.CreateMessageRequestParamsSchema, params).slice(0, MOST_ISSUES);

/** Blocks are checked one by one, since a failed union would only say "invalid". */
function blockIssues(block: Json | undefined, at: string): Issue[] {
  const type = BLOCK_TYPES.get(asObject(block).type);
  return type ? specIssues(type, block, at) : [{ pointer: `${at}/type`, message: 'is not a known type of content' }];
}

/** How the result of a call, read or prompt breaks the specification. */
export function resultIssues(kind: ListKind, result: JsonObject, isModern: boolean): Issue[] {
  const [type, field] = USES[kind];
  const { [field]: parts, structuredContent = {} } = result;
  const ofParts = asArray(parts).flatMap((part, index) => {
    const at = `/${field}/${index}`;
    const { role, content, blob } = asObject(part);
    if (kind === 'tools') return blockIssues(part, at);
    if (kind === 'prompts')
      return [...specIssues(spec.RoleSchema, role, `${at}/role`), ...blockIssues(content, `${at}/content`)];
    return specIssues(blob === undefined ? spec.TextResourceContentsSchema : spec.BlobResourceContentsSchema, part, at);
  });
  return [
    ...ofParts,
    ...unless(Array.isArray(parts), `/${field}`, 'must be an array'),
    ...specIssues(type, { ...result, [field]: [], structuredContent: undefined }),
    ...(isModern
      ? modernIssues(result, field === 'contents')
      : unless(kind !== 'tools' || isObject(structuredContent), '/structuredContent', 'must be an object')),
  ].slice(0, MOST_ISSUES);
}
