import type { Handlers } from '#shared/contract.ts';
import type { Apps } from '../../host/apps/apps.ts';

/** What an App's frame needs of the host, in the window and in `screenshot` alike. */
export function appHandlers(apps: Apps) {
  return {
    'apps.open': (source) => apps.open(source),
    'apps.close': ({ id }) => apps.close(id),
    'apps.request': ({ id, method, params }) => apps.request(id, method, params),
    'apps.record': ({ source, lines }) => apps.record(source, lines),
    'apps.hasChanged': ({ id }) => apps.hasChanged(id),
  } satisfies Partial<Handlers>;
}
