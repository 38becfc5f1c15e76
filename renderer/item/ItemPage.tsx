import './item.css';
import { useLayoutEffect, useMemo } from 'react';
import { argumentSchema, type ItemRef, itemId } from '#shared/items.ts';
import { asObject, parseJson } from '#shared/json.ts';
import { draftFromText, seededDraft } from '../form/draft.ts';
import { useSummary } from '../host/lists.ts';
import { useHost, useRequest } from '../host/state.ts';
import { useStable } from '../ui/hooks.ts';
import { itemState, runItem, updateItem } from '../window/items.ts';
import { Split } from '../window/layout.tsx';
import { enterStage, leaveStage } from '../window/room.ts';
import { useTabs } from '../window/tabs.ts';
import { RequestPane, useRequestWidth } from './RequestPane.tsx';
import { useRerun } from './Rerun.tsx';
import { ResultPane } from './ResultPane.tsx';

/** What the request may take of a narrow window. */
const MOST_OF_WINDOW = 0.31;

/** A tool, resource, template or prompt: the request on the left, its answer on the right. */
export function ItemPage({ item }: { item: ItemRef }) {
  const revision = useHost((state) => state.servers[item.serverId]?.lists[item.kind]?.revision);
  const { value: stored } = useRequest('items.get', item, revision);
  const text = stored?.definition;
  const definition = useMemo(() => (text === undefined ? undefined : asObject(parseJson(text))), [text]);

  const id = itemId(item);
  const isShown = useTabs(({ activeId }) => activeId === id);
  const hasApp = useSummary(item)?.hasApp || (item.kind === 'resources' && item.key.startsWith('ui://'));
  useLayoutEffect(() => {
    if (isShown) (hasApp ? enterStage : leaveStage)(id);
  }, [id, isShown, hasApp]);

  useRerun(item, isShown);
  const begin = useStable(() => {
    const { draft, runId, seed } = itemState(item);
    const given = stored?.draft ?? seed;
    const first = () =>
      given === undefined ? seededDraft(argumentSchema(item.kind, definition ?? {})) : draftFromText(given);
    // A draft that nobody has touched follows its schema.
    updateItem(item, {
      draft: draft && stored?.draft !== undefined ? draft : first(),
      runId: runId ?? stored?.latestRunId,
    });
    if (item.kind === 'resources' && useHost.getState().servers[item.serverId]?.status.state === 'running')
      void runItem(item);
  });
  const isLoaded = stored !== undefined;
  // biome-ignore lint/correctness/useExhaustiveDependencies: it begins again when the definition changes
  useLayoutEffect(() => {
    if (isLoaded) begin();
  }, [isLoaded, text, begin]);

  const width = Math.min(useRequestWidth(item, definition), Math.round(innerWidth * MOST_OF_WINDOW));
  return (
    <Split {...(hasApp ? { name: 'request beside an App', share: 20 } : { name: 'request', width })} minSize={260}>
      {isLoaded && isShown && <RequestPane item={item} definition={definition} problems={stored.problems} />}
      <ResultPane item={item} isShown={isShown} />
    </Split>
  );
}
