import { AppWindow, Ellipsis, Hourglass, Play, Undo2 } from 'lucide-react';
import { useMemo } from 'react';
import { create } from 'zustand';
import { appUriOf } from '#shared/apps/app.ts';
import { opensByItself } from '#shared/apps/openai.ts';
import { toolMistakes } from '#shared/apps/tool-mistakes.ts';
import { truncate } from '#shared/format.ts';
import { argumentSchema, expandTemplate, type ItemRef, isReadOnly, itemId, titleOf } from '#shared/items.ts';
import { asString, type JsonObject } from '#shared/json.ts';
import { LISTS } from '#shared/mcp.ts';
import { useSetUp } from '../apps/preview-store.ts';
import { ArgumentsEditor } from '../form/ArgumentsEditor.tsx';
import { GROUPS } from '../form/control.ts';
import { rootShape, seededDraft } from '../form/draft.ts';
import { CompletionContext } from '../form/Suggestions.tsx';
import { useSummary } from '../host/lists.ts';
import { useRun } from '../host/runs.ts';
import { useHost, useRequest } from '../host/state.ts';
import { ConnectedAsBadge, NoAppsNote } from '../hosts/ConnectAs.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { Note } from '../ui/Callout.tsx';
import { lazyComponent } from '../ui/lazy.tsx';
import { Empty } from '../ui/page.tsx';
import { ViewTabs } from '../ui/ViewTabs.tsx';
import { JsonBlock } from '../viewers/blocks.tsx';
import { AnnotationBadges, Description } from '../viewers/ItemSummary.tsx';
import { commandMenu, ShortcutHint } from '../window/commands.tsx';
import { editDraft, runItem, useItems } from '../window/items.ts';
import { DiffLines } from './DiffView.tsx';
import { RerunSwitch } from './Rerun.tsx';
import { Subscription } from './Subscription.tsx';
import { UnknownArguments } from './UnknownArguments.tsx';

const VIEWS = ['Form', 'JSON', 'Schema', 'As seen by', 'Changes'] as const;
const useView = create<(typeof VIEWS)[number]>(() => 'Form');

const WIDTHS = { flat: 360, nested: 460, code: 600 };

/** The width that the open view has a use for, in pixels. */
export function useRequestWidth({ kind }: ItemRef, definition: JsonObject = {}): number {
  const view = useView();
  const hasGroups = useMemo(() => {
    const shape = rootShape(argumentSchema(kind, definition));
    return shape.kind !== 'object' || shape.properties.some((property) => GROUPS.includes(property.shape().kind));
  }, [kind, definition]);
  if (kind === 'resources') return WIDTHS.nested;
  return WIDTHS[view !== 'Form' ? 'code' : hasGroups ? 'nested' : 'flat'];
}

export const showToolAsSeen = () => useView.setState('As seen by', true);

const ToolSeenBy = lazyComponent(() => import('../hosts/ToolSeenBy.tsx'));

function Changes({ item }: { item: ItemRef }) {
  const revision = useHost((state) => state.servers[item.serverId]?.lists[item.kind]?.revision);
  const { value } = useRequest('items.changes', item, revision);
  return value && <DiffLines difference={value} same="Its definition is as it was before the restart." />;
}

interface RequestPaneProps {
  item: ItemRef;
  definition: JsonObject | undefined;
  problems?: string[];
}

function Warnings({ item: { kind, serverId }, definition, problems }: RequestPaneProps) {
  const { noun } = LISTS[kind];
  const hasList = useHost(
    (state) => state.servers[serverId]?.lists[kind] !== undefined || state.servers[serverId]?.details !== undefined,
  );
  const text = problems?.length
    ? `This ${noun} breaks the specification: ${problems.join('; ')}`
    : hasList
      ? `The server does not list this ${noun} now.`
      : 'Its schema is not known until the server has started. Run starts it.';
  if (!problems?.length && (definition || kind === 'resources')) return null;
  return <Note level="warning">{text}</Note>;
}

/** A tool without an App has no console in which to say these. */
function AppMistakes({ tool }: { tool: JsonObject }) {
  const said = toolMistakes(tool).map(([message]) => message);
  return said.length > 0 && <Note level="warning">{said.join(' ')}</Note>;
}

/** Opens a tool's App as a host does from its sidebar, or in a tab of a conversation. */
function EntryPoint({ item }: { item: ItemRef }) {
  const [, setUp] = useSetUp(item);
  const open = () => {
    setUp({ mode: 'fullscreen' });
    return runItem(item, { text: '{}' });
  };
  return (
    <div className="row">
      <Button icon={AppWindow} title="Runs it with no arguments, and shows its App fullscreen" onClick={open}>
        Open as Entry Point
      </Button>
    </div>
  );
}

export function RequestPane({ item, definition, problems }: RequestPaneProps) {
  const { kind, key, serverId } = item;
  const { draft, held, runId, wasTried = false, isStarting } = useItems((items) => items[itemId(item)]) ?? {};
  const serverName = useHost((state) => state.servers[serverId]?.name);
  const lastRead = useRun(kind === 'templates' ? runId : undefined);
  const chosenView = useView();
  const change = useSummary(item)?.change;
  const hasArguments = kind !== 'resources';
  const offered = {
    Form: hasArguments,
    JSON: hasArguments,
    Schema: true,
    'As seen by': kind === 'tools',
    Changes: change,
  };
  const views = VIEWS.filter((view) => offered[view]);
  const view = views.includes(chosenView) ? chosenView : (views[0] ?? 'Schema');
  const shown = useMemo(() => definition ?? { [LISTS[kind].identity]: key }, [definition, kind, key]);
  const schema = useMemo(() => argumentSchema(kind, shown), [kind, shown]);
  const address = kind === 'templates' && draft?.value ? expandTemplate(shown, draft.value) : asString(shown.uri);
  if (!draft) return null;
  if (serverName === undefined) {
    return (
      <Empty>The server of {key} is not in the sidebar now. Add or open it again, and your arguments come back.</Empty>
    );
  }

  const name = truncate(asString(shown.name) ?? key, 300);
  const unknown = <UnknownArguments item={item} schema={schema} value={draft.value} />;

  return (
    <div className="pane" data-focus-scope>
      <header className="row item-head">
        <h1 className="mono grow" title={name}>
          {name}
        </h1>
        <IconButton
          label="Save, copy or export"
          icon={Ellipsis}
          onClick={commandMenu('This call', ['saveCall', 'addStep', 'copyCallAs', 'exportRun'])}
        />
        <Button
          look="primary"
          icon={isStarting ? Hourglass : Play}
          aria-busy={isStarting}
          onClick={() => runItem(item)}
        >
          Run <ShortcutHint of="run" />
        </Button>
      </header>
      <div className="pane scroll request">
        <div className="stack item-about">
          <div className="row wrap soft">
            <span className="ellipsis">
              {[truncate(titleOf(shown) ?? '', 200), serverName].filter(Boolean).join(' · ')}
            </span>
            <ConnectedAsBadge serverId={serverId} />
            <AnnotationBadges item={shown} />
          </div>
          <Description item={shown} />
          {address && <p className="mono plain-text">{truncate(address, 2000)}</p>}
          {address && (kind === 'resources' || kind === 'templates') && (
            <Subscription
              item={item}
              uri={address}
              isResource={kind === 'resources' || lastRead?.arguments === draft.text}
            />
          )}
          <Warnings item={item} problems={problems} definition={definition} />
          {kind === 'tools' && appUriOf(shown) && <NoAppsNote serverId={serverId} />}
          {kind === 'tools' && appUriOf(shown) && opensByItself(shown) && <EntryPoint item={item} />}
          {kind === 'tools' && !appUriOf(shown) && <AppMistakes tool={shown} />}
          {kind === 'tools' && definition && !isReadOnly(definition) && <RerunSwitch item={item} />}
        </div>
        {views.length > 1 && (
          <div className="bar wraps">
            <ViewTabs
              label="Views of the arguments"
              views={views}
              selected={view}
              onSelect={(next) => useView.setState(next, true)}
            />
            <span className="grow" />
            <IconButton label="Reset arguments" icon={Undo2} onClick={() => editDraft(item, seededDraft(schema))} />
          </div>
        )}
        {view === 'Form' && unknown}
        {view === 'Changes' ? (
          <Changes item={item} />
        ) : view === 'As seen by' ? (
          <ToolSeenBy item={item} />
        ) : view === 'Schema' ? (
          <div className="blocks">
            <JsonBlock title="Definition" name="definition" value={shown} />
          </div>
        ) : (
          <CompletionContext value={kind === 'tools' ? undefined : { item, values: draft.value ?? {} }}>
            <ArgumentsEditor
              view={view}
              schema={schema}
              draft={draft}
              flagsMissing={wasTried}
              held={held}
              onChange={(next) => editDraft(item, next)}
            />
          </CompletionContext>
        )}
        {/* Below the editor, which must not move as it is typed in. */}
        {view !== 'Form' && unknown}
      </div>
    </div>
  );
}
