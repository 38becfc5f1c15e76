export const MODERN_VERSION = '2026-07-28';
export const LEGACY_VERSIONS = ['2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05', '2024-10-07'] as const;
export const PROTOCOL_CHOICES = ['auto', 'legacy', MODERN_VERSION, ...LEGACY_VERSIONS] as const;
export type ProtocolChoice = (typeof PROTOCOL_CHOICES)[number];

export const LIST_KINDS = ['tools', 'resources', 'templates', 'prompts'] as const;
export type ListKind = (typeof LIST_KINDS)[number];

/** Skills are listed too, but never run. They come before resources, among which a SKILL.md may be found again. */
export const CATALOG_KINDS = ['tools', 'skills', 'resources', 'templates', 'prompts'] as const;
export type CatalogKind = (typeof CATALOG_KINDS)[number];

interface ListFacts {
  label: string;
  noun: string;
  capability: 'tools' | 'resources' | 'prompts';
  method: string;
  /** The property of the result that holds the items. */
  field: string;
  /** The property that tells one item from another. */
  identity: string;
  /** The request that uses an item. */
  use: string;
}

export const LISTS: Record<CatalogKind, ListFacts> = {
  tools: {
    label: 'Tools',
    noun: 'tool',
    capability: 'tools',
    method: 'tools/list',
    field: 'tools',
    identity: 'name',
    use: 'tools/call',
  },
  resources: {
    label: 'Resources',
    noun: 'resource',
    capability: 'resources',
    method: 'resources/list',
    field: 'resources',
    identity: 'uri',
    use: 'resources/read',
  },
  templates: {
    label: 'Templates',
    noun: 'template',
    capability: 'resources',
    method: 'resources/templates/list',
    field: 'resourceTemplates',
    identity: 'uriTemplate',
    use: 'resources/read',
  },
  prompts: {
    label: 'Prompts',
    noun: 'prompt',
    capability: 'prompts',
    method: 'prompts/list',
    field: 'prompts',
    identity: 'name',
    use: 'prompts/get',
  },
  skills: {
    label: 'Skills',
    noun: 'skill',
    capability: 'resources',
    method: 'skills/list',
    field: 'skills',
    identity: 'uri',
    use: 'resources/read',
  },
};

export const RPC_ERRORS = {
  userRejected: -1,
  internal: -32603,
  methodNotFound: -32601,
  invalidParams: -32602,
  headerMismatch: -32020,
  unsupportedVersion: -32022,
  urlRequired: -32042,
} as const;
