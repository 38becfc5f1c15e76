import { type Finding, findingOf, RULES, type TokenCosts, withCount } from '#shared/checks.ts';
import { failureOf, type Issue } from '#shared/failure.ts';
import { estimateTokens, formatCount, truncate } from '#shared/format.ts';
import { HOST_LABELS, HOST_NAMES, type HostName } from '#shared/hosts.ts';
import { asObject, asString, own } from '#shared/json.ts';
import { LIST_KINDS, LISTS, type ListKind } from '#shared/mcp.ts';
import { readAppDocument } from '../apps/document.ts';
import { listingOf, toolsIn } from '../as-host/seeing.ts';
import { tokensOf } from '../chat/toolset.ts';
import { HOSTS } from '../hosts/hosts.ts';
import { RpcError } from '../protocol/reply.ts';
import { handshakeIssues, pageIssues } from '../protocol/spec-issues.ts';
import type { Server } from '../servers/server.ts';
import { breathing } from '../waiting.ts';
import { APPS_READ, appsOf } from './app-findings.ts';
import { hostFindings, unaskedFindings } from './host-findings.ts';
import { checkHidden, checkItem } from './item-rules.ts';
import type { Flag } from './schema-rules.ts';

const DEFERRING_HOSTS = `${HOST_NAMES.flatMap((host) => (HOSTS[host].defersTools ? HOST_LABELS[host] : [])).join(' and ')}, whose models look tools up`;

function flagInto(findings: Finding[], item?: Finding['item'], whole = 'the server'): Flag {
  const name = item ? `${LISTS[item.kind].noun} ${truncate(item.key, 200)}` : whole;
  return (code, message, pointer) => {
    findings.push(findingOf(code, message, { item, place: pointer ? `${name}, ${truncate(pointer, 200)}` : name }));
  };
}

function flagAnswer(findings: Finding[], method: string, issues: Issue[]): void {
  const flag = flagInto(findings, undefined, `the answer to ${method}`);
  for (const [pointer, message] of new Map(issues.map(({ pointer, message }) => [pointer, message])))
    flag('invalid-result', `It ${message}.`, pointer);
}

/** It is no rule, and so cannot be switched off. */
export const notChecked = (place: string, why: string, level: Finding['level'] = 'error'): Finding => ({
  code: 'not-checked',
  level,
  place,
  message: `Not checked. ${why}`,
});

async function checkList(server: Server, kind: ListKind, findings: Finding[]): Promise<void> {
  const list = server.catalog[kind];
  const { identity, noun, capability, method } = LISTS[kind];
  const isModern = server.connection?.rpc.envelope !== undefined;
  const flag = flagInto(findings);
  const isDeclared = server.connection?.capabilities[capability] != null;
  try {
    await list.current();
  } catch (error) {
    const { side, message } = failureOf(error);
    if (side !== 'protocol') throw error;
    const isOptional = kind === 'templates' && error instanceof RpcError;
    if (isDeclared)
      flag(isOptional ? 'templates-unanswered' : 'unanswered-capability', `It declares ${capability}. ${message}`);
    return;
  }
  flagAnswer(
    findings,
    method,
    list.frames.flatMap((frame) => pageIssues(kind, frame, isModern)),
  );
  const items = await list.known();
  if (!isDeclared && items.size > 0) flag('undeclared-capability', `It has ${capability}, and does not declare them.`);
  const [names, breathe] = [new Set<unknown>(), breathing()];
  for (const [key, raw] of items) {
    const flagItem = flagInto(findings, { kind, key });
    const item = asObject(raw);
    checkItem(kind, raw, isModern, flagItem);
    if (asString(item[identity]) && key !== item[identity])
      flagItem('duplicate-item', `Another ${noun} has this ${identity}.`);
    else if (names.has(item.name) && identity !== 'name')
      flagItem('resource-name-style', `Another ${noun} has this name.`);
    names.add(item.name);
    await breathe();
  }
}

async function checkApps(server: Server, findings: Finding[]): Promise<void> {
  const keysByUri = await appsOf(server);
  if (keysByUri.size > APPS_READ)
    findings.push(
      notChecked('its Apps', `Only the first ${APPS_READ} of ${formatCount(keysByUri.size)} were read.`, 'info'),
    );
  for (const [uri, key] of [...keysByUri].slice(0, APPS_READ)) {
    const flag = flagInto(findings, { kind: 'tools', key });
    await readAppDocument(server, uri).then(
      ({ mistakes }) => mistakes.map((problem) => flag('app-metadata', problem)),
      (error) => flag('app-resource', failureOf(error).message, '/_meta/ui/resourceUri'),
    );
  }
}

/** What is wrong with what a running server lists. It calls no tool, and reads Apps, and skills if it is told to. */
export async function checkLists(server: Server, { readsSkills = false } = {}): Promise<Finding[]> {
  const findings: Finding[] = [];
  const { opening, rpc } = server.connection ?? {};
  const isModern = rpc?.envelope !== undefined;
  if (opening) flagAnswer(findings, isModern ? 'server/discover' : 'initialize', handshakeIssues(opening, isModern));
  for (const kind of LIST_KINDS) if (server.offers(kind)) await checkList(server, kind, findings);
  checkHidden(server.connection?.instructions, flagInto(findings), '/instructions');
  await checkApps(server, findings);
  if (server.offers('skills')) {
    const { checkSkills } = await import('./skill-rules.ts');
    await checkSkills(server, readsSkills, (key) =>
      flagInto(findings, key === undefined ? undefined : { kind: 'skills', key }),
    );
  }
  return findings;
}

/** What these hosts would lose of the tools that it lists to us. */
export async function findingsOnHosts(server: Server, hosts: HostName[]): Promise<Finding[]> {
  const listing = await listingOf(server).catch(() => undefined);
  const keys = [...(await server.catalog.tools.known()).keys()];
  // A list that cannot be read is a finding already.
  if (!listing) return [];
  const [findings, breathe] = [[] as Finding[], breathing()];
  for (const host of hosts) {
    findings.push(...unaskedFindings(hostFindings(await toolsIn(listing, host), keys)));
    await breathe();
  }
  return findings;
}

/** What its traffic has shown so far. */
export const observedFindings = ({ log }: Server): Finding[] =>
  log.problems.map((problem) => ({
    ...withCount(problem),
    place: 'the traffic',
    fix: own<readonly string[]>(RULES, problem.code)?.[1],
  }));

/** What was found in the skills that were opened. */
export function openedSkillFindings({ skillNotes }: Server): Finding[] {
  const findings: Finding[] = [];
  for (const { key, faults } of skillNotes.current)
    for (const { code, message } of faults) flagInto(findings, { kind: 'skills', key })(code, message);
  return findings;
}

export async function tokenCosts({ catalog, connection }: Server): Promise<TokenCosts> {
  const tools = [...(await catalog.tools.known())].map(([key, tool]) => ({
    key,
    tokens: tokensOf(key, asObject(tool)),
  }));
  const instructions = estimateTokens(connection?.instructions?.length ?? 0);
  return {
    instructions,
    deferredBy: DEFERRING_HOSTS,
    total: tools.reduce((sum, { tokens }) => sum + tokens, instructions),
    tools: tools.sort((a, b) => b.tokens - a.tokens),
  };
}
