import { HOST_LABELS, HOST_NAMES, type HostName } from '#shared/hosts.ts';
import { act, useHost, useRequest } from '../host/state.ts';
import { Note } from '../ui/Callout.tsx';
import { Labelled, Select } from '../ui/inputs.tsx';
import { CommandButton } from '../window/commands.tsx';

export const labelOf = (host: HostName | undefined) => (host ? HOST_LABELS[host] : 'The workbench');

const CHOICES = [undefined, ...HOST_NAMES].map((host) => ({ value: host ?? ('' as const), label: labelOf(host) }));

const useConnectedAs = (serverId: string) => useHost((state) => state.servers[serverId]?.client.as);

export function connectAs(serverId: string, as: HostName | undefined): void {
  const { client } = useHost.getState().servers[serverId] ?? {};
  if (client) act('servers.setClient', { serverId, client: { ...client, as } });
}

export function ConnectAs({ serverId }: { serverId: string }) {
  const as = useConnectedAs(serverId);
  return (
    <Labelled label="Connect as">
      <Select options={CHOICES} value={as ?? ''} onChange={(host) => connectAs(serverId, host || undefined)} />
    </Labelled>
  );
}

/** Says that a server takes the workbench for another host. */
export function ConnectedAsBadge({ serverId }: { serverId: string }) {
  const as = useConnectedAs(serverId);
  return (
    as && (
      <span className="badge info" title={`The server is given the name, revision and capabilities of ${labelOf(as)}.`}>
        as {labelOf(as)}
      </span>
    )
  );
}

/** For a tool that has an App. */
export function NoAppsNote({ serverId }: { serverId: string }) {
  const host = useConnectedAs(serverId);
  const { value: withApps } = useRequest('hosts.withApps', host ? {} : null);
  const showsNone = host && withApps && !withApps.includes(host);
  return (
    showsNone && (
      <Note level="info" actions={<CommandButton command="connectAs" serverId={serverId} label="Connect as…" />}>
        This tool has an App, but the server is connected as {labelOf(host)}, which shows none.
      </Note>
    )
  );
}
