import type { Handlers } from '#shared/contract.ts';
import { Fault } from '#shared/failure.ts';
import { HOST_NAMES, type HostName } from '#shared/hosts.ts';
import type { HostViews } from '../../host/as-host/views.ts';
import { chooseHosts, chosenHosts } from '../../host/checks/project.ts';
import { HOSTS } from '../../host/hosts/hosts.ts';
import type { WindowContext } from './context.ts';

/** What other hosts make of a server. Their modules load when they are first asked about. */
export function otherHostHandlers({ host: { servers, runs, configuration, services }, realRuns }: WindowContext) {
  let loading: Promise<HostViews> | undefined;
  const views = () => {
    loading ??= import('../../host/as-host/views.ts').then(({ HostViews }) => new HostViews(realRuns));
    return loading;
  };
  const folderOf = (serverId: string) => configuration.projectOf(servers.get(serverId).entry);
  const hostsFor = (serverId: string, ofWindow = HOST_NAMES): HostName[] => {
    const folder = folderOf(serverId);
    const chosen = folder ? chosenHosts(folder) : ofWindow;
    return chosen.length > 0 ? chosen : HOST_NAMES;
  };
  return {
    'hosts.verdict': async ({ serverId, hosts }) =>
      (await views()).verdict(servers.get(serverId), hostsFor(serverId, hosts)),
    'hosts.table': async ({ serverId, hosts }) =>
      JSON.stringify(await (await views()).table(servers.get(serverId), hostsFor(serverId, hosts))),
    'hosts.summary': async ({ serverId, host }) => (await views()).summary(servers.get(serverId), host),
    'hosts.tool': async ({ serverId, key, host, hosts }) =>
      (await views()).tool(servers.get(serverId), key, { host, hosts: hostsFor(serverId, hosts) }),
    async 'hosts.result'({ runId, host, hosts }) {
      const [run, response] = await Promise.all([runs.history.exact(runId), runs.history.exactResponse(runId)]);
      if (!run) throw new Fault('workbench', 'This run is no longer stored.');
      return (await views()).result(servers.get(run.serverId), run, response, {
        host,
        hosts: hostsFor(run.serverId, hosts),
      });
    },
    'hosts.choose'({ serverId, hosts }) {
      const folder = folderOf(serverId);
      if (folder) chooseHosts(folder, hosts);
      servers.reload();
    },
    'hosts.withApps': () => HOST_NAMES.filter((host) => HOSTS[host].apps),
    'hosts.missing': async ({ host }) =>
      (await import('../../host/real-hosts/installed.ts')).missingPackage(host, services),
    'hosts.run': ({ serverId, host, call }) =>
      realRuns.run({ server: servers.get(serverId), host, call: call && { ...call, by: 'person' } }),
    'hosts.cancel': ({ serverId, host }) => realRuns.cancel(serverId, host),
  } satisfies Partial<Handlers>;
}
