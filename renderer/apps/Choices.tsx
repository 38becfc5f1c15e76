import { Columns2 } from 'lucide-react';
import { DISPLAY_MODES, type DisplayMode, VIEWPORTS } from '#shared/apps/viewports.ts';
import { IconButton } from '../ui/Button.tsx';
import { Select } from '../ui/inputs.tsx';
import { usePreview } from './preview-store.ts';

const THEMES = [
  { value: '', label: 'Auto' },
  { value: 'light', label: 'Light' },
  { value: 'dark', label: 'Dark' },
  { value: 'both', label: 'Light and dark' },
] as const;
const ZOOMS = [
  { value: 0, label: 'Zoom to fit' },
  ...[0.5, 0.75, 1, 1.5].map((value) => ({ value, label: `${value * 100}%` })),
];

interface ChoicesProps {
  mode: DisplayMode;
  /** Those that the App declares, and that its host has. */
  modes: DisplayMode[];
  onMode(mode: DisplayMode): void;
}

/** Where, and how, the App is shown. */
export function Choices({ mode, modes, onMode }: ChoicesProps) {
  const { theme, width, height, zoom, pair } = usePreview();
  const viewport = Object.entries(VIEWPORTS).find(([, size]) => size.width === width && size.height === height)?.[0];
  const set = usePreview.setState;
  return (
    <>
      <Select
        aria-label="App theme"
        title="Theme"
        options={THEMES}
        value={pair === 'themes' ? 'both' : (theme ?? '')}
        onChange={(next) =>
          set(
            next === 'both'
              ? { pair: 'themes' }
              : { theme: next || undefined, pair: pair === 'hosts' ? pair : undefined },
          )
        }
      />
      <Select
        aria-label="Viewport"
        title="Viewport"
        options={[...(viewport ? [] : [{ value: '', label: 'Custom' }]), ...Object.keys(VIEWPORTS)]}
        value={viewport ?? ''}
        onChange={(name) => set(VIEWPORTS[name as keyof typeof VIEWPORTS])}
      />
      <Select
        aria-label="Zoom"
        options={ZOOMS}
        value={zoom ?? 0}
        onChange={(next) => set({ zoom: next || undefined })}
      />
      <Select
        aria-label="Display mode"
        title="Display mode: one that the App declares, and that the host has"
        options={DISPLAY_MODES.map((value) => ({ value, label: value, disabled: !modes.includes(value) }))}
        value={mode}
        onChange={onMode}
      />
      <IconButton
        label="Two hosts side by side"
        icon={Columns2}
        aria-pressed={pair === 'hosts'}
        onClick={() => set({ pair: pair === 'hosts' ? undefined : 'hosts' })}
      />
    </>
  );
}
