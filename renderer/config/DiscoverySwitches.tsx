import { DISCOVERY_LABELS, type DiscoveryKey, isDiscoveryOn } from '#shared/settings.ts';
import { changeSetting, useHost } from '../host/state.ts';

export function DiscoverySwitches({ sources }: { sources: DiscoveryKey[] }) {
  const settings = useHost((state) => state.settings);
  return (
    <div className="row wrap switches">
      {sources.map((source) => (
        <label key={source} className="row">
          <input
            type="checkbox"
            checked={isDiscoveryOn(settings, source)}
            onChange={({ target }) => changeSetting('discovery', { ...settings.discovery, [source]: target.checked })}
          />
          {DISCOVERY_LABELS[source]}
        </label>
      ))}
    </div>
  );
}
