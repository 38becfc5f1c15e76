import { useEffect, useRef, useState } from 'react';
import type { ItemRef } from '#shared/items.ts';
import { asObject, tryParseJson } from '#shared/json.ts';
import { request } from '../host/request.ts';
import { act, useHost } from '../host/state.ts';
import { FailureCard } from '../ui/Callout.tsx';
import { useAttempt, useStable } from '../ui/hooks.ts';
import { Checkbox } from '../ui/inputs.tsx';
import { runItem } from '../window/items.ts';

/** A resource that changes all the time is read no more often than this. */
const READ_PAUSE_MS = 1000;

/** Reads an open resource again whenever its server says that it changed. Says whether the server will. */
function useLiveResource(item: ItemRef, uri: string, isWanted: boolean): boolean {
  const { serverId } = item;
  const server = useHost((state) => state.servers[serverId]);
  const connectedAt = isWanted && server?.status.state === 'running' ? server.details?.connectedAt : undefined;
  const [isLive, setLive] = useState(false);
  useEffect(() => {
    if (!connectedAt) return;
    request('resources.watch', { resource: { serverId, uri } }).then(setLive, () => setLive(false));
    return () => void request('resources.watch', {}).catch(() => {});
  }, [connectedAt, serverId, uri]);

  const unreadChange = connectedAt && server?.unread.includes(uri) && server.resourceChanges[uri];
  const readAt = useRef(0);
  const read = useStable(() => {
    readAt.current = Date.now();
    act('resources.markRead', { serverId, uri });
    void runItem(item);
  });
  useEffect(() => {
    if (!unreadChange) return;
    const timer = setTimeout(read, Math.max(0, readAt.current + READ_PAUSE_MS - Date.now()));
    return () => clearTimeout(timer);
  }, [unreadChange, read]);
  return isLive && connectedAt !== undefined;
}

interface SubscriptionProps {
  item: ItemRef;
  uri: string;
  /** A template's URI is a resource's only once it has been read. */
  isResource: boolean;
}

/** An open resource is followed by itself. The switch keeps its subscription after that. */
export function Subscription({ item, uri, isResource }: SubscriptionProps) {
  const { serverId } = item;
  const isOn = useHost((state) => state.servers[serverId]?.subscribed.includes(uri) === true);
  const capabilities = useHost((state) => state.servers[serverId]?.details?.capabilities);
  const isLive = useLiveResource(item, uri, isOn || isResource);
  const { attempt, failure } = useAttempt();
  const isOffered = !capabilities || asObject(asObject(tryParseJson(capabilities)).resources).subscribe === true;
  const obstacle = isOffered ? !isResource && 'Read it first.' : 'The server does not declare resources.subscribe.';
  return (
    <>
      <div className="row">
        <Checkbox
          role="switch"
          className={obstacle && !isOn ? 'soft' : undefined}
          label="Subscribe"
          title={obstacle || 'Hear of its changes while it is closed too, and after a restart.'}
          disabled={Boolean(obstacle) && !isOn}
          checked={isOn}
          onChange={(isWanted) =>
            attempt(() => request('resources.subscribe', { serverId, uri, isOn: isWanted }), { overlapping: true })
          }
        />
        {isLive && (
          <span className="badge ok" title="It is read again whenever the server says that it changed.">
            live
          </span>
        )}
      </div>
      {failure && <FailureCard failure={failure} />}
    </>
  );
}
