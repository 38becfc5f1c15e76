import { type Finding, isConvention, type Report } from '#shared/checks.ts';
import { failureOf } from '#shared/failure.ts';
import { HOST_NAMES, type HostName } from '#shared/hosts.ts';
import { CATALOG_KINDS } from '#shared/mcp.ts';
import type { Server } from '../servers/server.ts';
import {
  checkLists,
  findingsOnHosts,
  notChecked,
  observedFindings,
  openedSkillFindings,
  tokenCosts,
} from './check-server.ts';
import { chosenHosts, rulesOff } from './project.ts';

const FINDINGS_OF_A_KIND = 50;
const TOOLS_CHARTED = 40;

/** A server that has stopped keeps the findings of its last connection. */
const checked = new WeakMap<Server, { revision: string; findings: Promise<Finding[]> }>();

async function checkAll(server: Server, hosts: HostName[]): Promise<Finding[]> {
  const ofLists = (await checkLists(server)).filter(({ code }) => !isConvention(code));
  return [...ofLists, ...(await findingsOnHosts(server, hosts))];
}

function findingsInLists(server: Server, hosts: HostName[]): Promise<Finding[]> {
  const revision = [
    ...hosts,
    ...CATALOG_KINDS.map((kind) => server.catalog[kind].state?.revision),
    server.connection?.details.connectedAt,
  ].join();
  const known = checked.get(server);
  if (known?.revision === revision) return known.findings;
  if (!server.running)
    return Promise.resolve([notChecked('its lists', 'The server stopped before they were read.', 'warning')]);
  const findings = checkAll(server, hosts).catch((error) => {
    // It is tried again the next time.
    checked.delete(server);
    return [notChecked('its lists', failureOf(error).message)];
  });
  checked.set(server, { revision, findings });
  return findings;
}

/** What the window shows of a server's checks. `folder` is the project that may have switched rules off. */
export async function reportOn(server: Server, folder: string | undefined): Promise<Report> {
  const switchedOff = folder ? rulesOff(folder) : [];
  const hosts = folder ? chosenHosts(folder) : HOST_NAMES;
  const counts: Record<string, number> = {};
  const listed = await findingsInLists(server, hosts);
  const opened = openedSkillFindings(server).filter(
    ({ place, message }) => !listed.some((other) => other.place === place && other.message === message),
  );
  const findings = [...observedFindings(server), ...opened, ...listed].filter(({ code }) => {
    counts[code] = (counts[code] ?? 0) + 1;
    return !switchedOff.includes(code) && counts[code] <= FINDINGS_OF_A_KIND;
  });
  const more = Object.entries(counts).map(([code, count]) => [code, Math.max(0, count - FINDINGS_OF_A_KIND)]);
  const tokens = await tokenCosts(server);
  return {
    findings: server.secrets.hide(findings),
    more: Object.fromEntries(more),
    switchedOff,
    tokens: { ...tokens, tools: tokens.tools.slice(0, TOOLS_CHARTED) },
  };
}
