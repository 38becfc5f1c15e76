import { useState } from 'react';
import { CLIENT_FEATURES, type ClientOptions, LOG_LEVELS } from '#shared/client-options.ts';
import { filledLines } from '#shared/format.ts';
import { act } from '../host/state.ts';
import { SamplingModels } from './SamplingModels.tsx';

/** What the workbench offers one server. */
export function ClientOptionsForm({ serverId, saved }: { serverId: string; saved: ClientOptions }) {
  const [options, setOptions] = useState(saved);
  const { withheld, logLevel, roots = [] } = options;
  const change = (changed: Partial<ClientOptions>) => {
    setOptions({ ...options, ...changed });
    act('servers.setClient', { serverId, client: { ...options, ...changed } });
  };
  const changeRoots = (text: string) => {
    const typed = filledLines(text);
    if (String(typed) !== String(roots)) change({ roots: typed.length > 0 ? typed : undefined });
  };
  return (
    <>
      <div className="row wrap switches" role="group" aria-label="Capabilities offered">
        {CLIENT_FEATURES.map((feature) => (
          <label key={feature} className="row">
            <input
              type="checkbox"
              checked={!withheld.includes(feature)}
              onChange={({ target }) =>
                change({
                  withheld: target.checked ? withheld.filter((other) => other !== feature) : [...withheld, feature],
                })
              }
            />
            {feature}
          </label>
        ))}
        <span className="soft">Switch one off to test the server's fallback. It then reconnects.</span>
      </div>
      <label className="row">
        <span className="soft">Log level</span>
        <select
          className="input"
          value={logLevel}
          onChange={({ target }) => change({ logLevel: target.value as ClientOptions['logLevel'] })}
        >
          {LOG_LEVELS.map((level) => (
            <option key={level}>{level}</option>
          ))}
        </select>
      </label>
      <label className="row">
        <span className="soft">Root folders</span>
        <textarea
          className="input mono grow"
          rows={1}
          placeholder="The open folders, or paths of your own, one a line"
          defaultValue={roots.join('\n')}
          onBlur={({ target }) => changeRoots(target.value)}
        />
      </label>
      <SamplingModels allowed={options.models} onChange={(models) => change({ models })} />
    </>
  );
}
