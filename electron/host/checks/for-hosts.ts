import type { Finding } from '#shared/checks.ts';
import { failureOf } from '#shared/failure.ts';
import { type Basis, HOST_LABELS, type HostName, type RealRun } from '#shared/hosts.ts';
import { toolsSeenBy } from '../as-host/seeing.ts';
import { verdictOn } from '../as-host/verdict.ts';
import { HOSTS } from '../hosts/hosts.ts';
import type { Server } from '../servers/server.ts';
import { appFindings } from './app-findings.ts';
import { hostFindings } from './host-findings.ts';

export interface HostCheck {
  host: HostName;
  basis: Basis;
  verdict: string;
  findings: Finding[];
  surprises?: string[];
}

/** Connects as that host, since a server may list other tools for it, and says what it loses or distorts. */
export async function checkFor(
  host: HostName,
  server: Server,
  runForReal?: () => Promise<RealRun>,
): Promise<HostCheck> {
  try {
    await server.connectAs(host);
    await server.listed('tools');
  } catch (error) {
    const { side, message } = failureOf(error);
    if (side !== 'protocol') throw error;
    const verdict = `${HOST_LABELS[host]} gets no tools. With its handshake: ${message}`;
    const finding: Finding = { code: 'lost-tool', level: 'error', host, place: 'the server', message: verdict };
    return { host, basis: HOSTS[host].basis, verdict, findings: [finding] };
  }
  const keys = [...(await server.catalog.tools.known()).keys()];
  const real = await runForReal?.();
  const seen = real?.tools ?? (await toolsSeenBy(host, server));
  const ofApps = await appFindings(host, server);
  const findings = [...hostFindings(seen, keys), ...ofApps];
  const verdict = verdictOn(seen).text + (ofApps.length > 0 ? ' Not all of its Apps will work there.' : '');
  return { host, basis: seen.basis, verdict, findings, surprises: real?.surprises };
}
