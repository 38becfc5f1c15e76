import path from 'node:path';
import { parseJsonc } from '#shared/config/jsonc.ts';
import { messageOf } from '#shared/failure.ts';
import { asString, isObject, type Json } from '#shared/json.ts';
import { ACCESS_LEVELS, OFFICIAL_REGISTRY, type Settings } from '#shared/settings.ts';
import { readTextFile } from '../storage/text-file.ts';

const RULE_FIELDS = ['name', 'command', 'url'] as const;

/** A server as a rule sees it. `registry` is the gallery that it was installed from, unchanged. */
export type Candidate = Partial<Record<(typeof RULE_FIELDS)[number] | 'registry', string>>;

/** A string matches the name, the command line or the address. An object must match in each field that it has. */
type Rule = string | Omit<Candidate, 'registry'>;

export interface Policy {
  /** Names the policy in a refusal. */
  origin: string;
  access: Settings['access'];
  registry: string;
  allow?: Rule[];
  deny: Rule[];
}

export function machinePolicyFile(platform = process.platform, env = process.env): string {
  if (platform === 'win32')
    return path.win32.join(env.ProgramData ?? 'C:\\ProgramData', 'mcp-workbench', 'policy.json');
  return `${platform === 'darwin' ? '/Library/Application Support' : '/etc'}/mcp-workbench/policy.json`;
}

/** The variable adds a policy. It cannot replace the machine's. */
export const policyFiles = () => [machinePolicyFile(), process.env.MCP_WORKBENCH_POLICY || []].flat();

function matches(pattern: string, field: (typeof RULE_FIELDS)[number], value: string | undefined): boolean {
  const wildcards = (text: string, any: string) =>
    text
      .split('*')
      .map((part) => part.replace(/[^\w]/g, '\\$&'))
      .join(any);
  // In a host, "*" must not reach into the path: https://*.a.example is not https://b.example/.a.example
  const [, host = '', rest = pattern] = (field === 'url' && /^([^/]*:\/\/[^/]+)(.*)$/.exec(pattern)) || [];
  const source = wildcards(host, '[^/?#@]*') + (host && rest === '' ? '(/.*)?' : wildcards(rest, '.*'));
  return value !== undefined && new RegExp(`^${source}$`, 'is').test(value);
}

const covers = (rule: Rule, candidate: Candidate) =>
  typeof rule === 'string'
    ? RULE_FIELDS.some((field) => matches(rule, field, candidate[field]))
    : RULE_FIELDS.every((field) => rule[field] === undefined || matches(rule[field], field, candidate[field]));

function readRule(rule: Json): Rule {
  if (typeof rule === 'string') return rule;
  const fields = RULE_FIELDS.filter((field) => isObject(rule) && typeof rule[field] === 'string');
  if (isObject(rule) && fields.length > 0 && fields.length === Object.keys(rule).length) return rule;
  throw new Error('a rule must be a string, or an object with "name", "command" or "url"');
}

function parsePolicy(file: string, text: string): Policy {
  const document = parseJsonc(text);
  if (!isObject(document)) throw new Error('it must hold an object');
  const { version = 1, access = 'all', registry, allow, deny = [], $schema: _, ...unknown } = document;
  const level = ACCESS_LEVELS.find((known) => known === asString(access)?.toLowerCase());
  if (version !== 1) throw new Error('its version is not known');
  if (Object.keys(unknown).length > 0) throw new Error(`"${Object.keys(unknown)[0]}" is not a field of a policy`);
  if (!level) throw new Error(`"access" must be one of ${ACCESS_LEVELS.join(', ')}`);
  if (!Array.isArray(deny) || (allow !== undefined && !Array.isArray(allow)))
    throw new Error('"allow" and "deny" must be arrays');
  const origin = `the policy in ${file}`;
  return {
    origin,
    access: level,
    registry: asString(registry) ?? OFFICIAL_REGISTRY,
    allow: allow?.map(readRule),
    deny: deny.map(readRule),
  };
}

/** A policy that cannot be read allows nothing. */
export function readPolicies(settings: Settings): Policy[] {
  const inFiles = policyFiles().flatMap((file): Policy[] => {
    try {
      const text = readTextFile(file);
      return text === undefined ? [] : [parsePolicy(file, text)];
    } catch (error) {
      const origin = `the policy in ${file}, which cannot be read (${messageOf(error)})`;
      return [{ origin, access: 'none', registry: '', deny: [] }];
    }
  });
  return [
    ...inFiles,
    { origin: 'the "access" setting', access: settings.access, registry: settings.galleryUrl, deny: [] },
  ];
}

function refusalBy({ origin, access, registry, allow, deny }: Policy, candidate: Candidate): string | undefined {
  if (access === 'none') return `No server may run, by ${origin}.`;
  if (deny.some((rule) => covers(rule, candidate))) return `This server is denied by ${origin}.`;
  if (allow?.some((rule) => covers(rule, candidate))) return undefined;
  if (access === 'all') return allow && `This server is not on the allow list of ${origin}.`;
  const isFromRegistry = candidate.registry?.replace(/\/+$/, '') === registry.replace(/\/+$/, '');
  return isFromRegistry ? undefined : `Only servers installed from ${registry} may run, by ${origin}.`;
}

/** Why a server may not run, if it may not. */
export const refusal = (policies: Policy[], candidate: Candidate) =>
  policies.map((policy) => refusalBy(policy, candidate)).find(Boolean);
