import { Minimize2 } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import type { OpenedApp } from '#shared/apps/app.ts';
import { formatCount } from '#shared/format.ts';
import { type AppRules, describeBasis, HOST_LABELS } from '#shared/hosts.ts';
import { Button } from '../ui/Button.tsx';
import { useExtent } from '../ui/hooks.ts';
import { AppFrame, type AppFrameProps, type Loaded } from './AppFrame.tsx';
import { fitFrame } from './fit.ts';
import { usePreview } from './preview-store.ts';

/** Beside and below the frame. A fullscreen App that has the whole stage gets none. */
const MARGIN = 11;

const ABILITIES: Record<AppRules['lacks'][number], string> = {
  downloadFile: 'downloads',
  sampling: 'sampling',
  viewState: 'view state',
  message: 'messages',
  updateModelContext: 'model context',
  toolInfo: 'tool info',
  appTools: "tools of the App's own",
};

function RulesNote({
  rules: { host, displayModes, inlineWidth, lacks, basis },
}: {
  rules: NonNullable<OpenedApp['as']>;
}) {
  const limits = [
    displayModes.length === 1 ? `${displayModes} only` : displayModes.join(' or '),
    inlineWidth && `up to ${formatCount(inlineWidth)} pixels wide`,
    lacks.length > 0 &&
      `no ${new Intl.ListFormat('en', { type: 'disjunction' }).format(lacks.map((lack) => ABILITIES[lack]))}`,
  ];
  return (
    <p className="soft app-rules">
      As in {HOST_LABELS[host]} ({describeBasis(basis)}): {limits.filter(Boolean).join('; ')}.
    </p>
  );
}

interface StandProps extends Omit<AppFrameProps, 'fitted' | 'onResize'> {
  loaded: Loaded;
  /** Goes before its size. */
  heading: ReactNode;
  actions: ReactNode;
}

/** One App's place on the stage: what it is shown as, its true size, and the frame, zoomed to fit. */
export function Stand({ loaded: { id, rules, mode, modes, size }, heading, actions, ...frame }: StandProps) {
  const preview = usePreview();
  const floor = useRef<HTMLDivElement>(null);
  const fills = mode === 'fullscreen' && preview.width === undefined && preview.height === undefined;
  const margin = fills ? 0 : MARGIN;
  // The outer height, so that a scrollbar does not change the zoom that brought it.
  const [width, height] = [useExtent(floor, 'clientWidth'), useExtent(floor, 'offsetHeight')];
  const room = { width: width - 2 * margin, height: height - (margin && margin + 1) };
  const fitted = (shownAs: Loaded['mode']) => {
    const fit = fitFrame(shownAs, preview, room);
    return { ...fit, zoom: preview.zoom ?? fit.zoom };
  };
  return (
    <div className="pane app-stand">
      <div className="row app-caption">
        {heading}
        <span className="soft ellipsis grow">
          {id && size && `${size.width} × ${size.height} at ${Math.round(fitted(mode).zoom * 100)}%`}
        </span>
        {id && mode !== 'inline' && modes.includes('inline') && (
          <Button look="quiet" icon={Minimize2} onClick={() => frame.onMode('inline')}>
            Back Inline
          </Button>
        )}
        {actions}
      </div>
      {id && rules && <RulesNote rules={rules} />}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div ref={floor} className={`scroll stack app-floor ${fills ? 'filled' : ''}`} tabIndex={0}>
        <AppFrame {...frame} fitted={fitted} onResize={(dragged) => usePreview.setState(dragged)} />
      </div>
    </div>
  );
}
