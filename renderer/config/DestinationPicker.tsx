import { useState } from 'react';
import { DESTINATIONS, type Destination } from '#shared/config/definition.ts';
import { useHost } from '../host/state.ts';

const LABELS: Record<Destination, string> = {
  user: 'My user file',
  vscode: '.vscode/mcp.json',
  portable: '.mcp.json',
  copilot: "Copilot CLI's file",
};

/** With a folder open, a server belongs in the folder, where its saved calls will be. */
export function useDestination() {
  const hasFolder = useHost((state) => state.workspace !== null);
  const [chosen, choose] = useState<Destination>();
  return [chosen ?? (hasFolder ? 'vscode' : 'user'), choose] as const;
}

export function DestinationPicker({
  value,
  onChange,
}: {
  value: Destination;
  onChange(destination: Destination): void;
}) {
  const hasFolder = useHost((state) => state.workspace !== null);
  return (
    <label className="row">
      <span className="soft">Save to</span>
      <select className="input" value={value} onChange={({ target }) => onChange(target.value as Destination)}>
        {DESTINATIONS.map((destination) => (
          <option
            key={destination}
            value={destination}
            disabled={!hasFolder && (destination === 'vscode' || destination === 'portable')}
          >
            {LABELS[destination]}
          </option>
        ))}
      </select>
    </label>
  );
}
