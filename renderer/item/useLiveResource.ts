import { useEffect, useState } from 'react';
import type { ItemRef } from '#shared/items.ts';
import { request } from '../host/request.ts';
import { useHost } from '../host/state.ts';
import { useStable } from '../ui/hooks.ts';
import { runItem } from './store.ts';

/** A resource that changes all the time is read no more often than this. */
const READ_PAUSE_MS = 1000;

/** Reads an open resource again whenever its server says that it changed. Says whether the server will. */
export function useLiveResource(item: ItemRef): boolean {
  const { serverId, kind, key: uri } = item;
  const isConnected = useHost((state) => kind === 'resources' && state.servers[serverId]?.status.state === 'running');
  const [isLive, setLive] = useState(false);
  const read = useStable(() => runItem(item));
  useEffect(() => {
    if (!isConnected) return;
    let timer: number | undefined;
    let readAt = 0;
    request('resources.watch', { resource: { serverId, uri } }).then(setLive, () => setLive(false));
    const stopListening = useHost.subscribe(({ changedResource }, before) => {
      if (
        changedResource === before.changedResource ||
        changedResource?.serverId !== serverId ||
        !changedResource.uri.startsWith(uri)
      )
        return;
      timer ??= window.setTimeout(
        () => {
          timer = undefined;
          readAt = Date.now();
          void read();
        },
        Math.max(0, readAt + READ_PAUSE_MS - Date.now()),
      );
    });
    return () => {
      clearTimeout(timer);
      stopListening();
      void request('resources.watch', {}).catch(() => {});
    };
  }, [isConnected, serverId, uri, read]);
  return isLive && isConnected;
}
