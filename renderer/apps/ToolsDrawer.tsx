import './tools-drawer.css';
import type { Tool } from '@modelcontextprotocol/client';
import { Play, Square } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { truncate } from '#shared/format.ts';
import { asObject, type JsonObject } from '#shared/json.ts';
import { ArgumentsEditor } from '../form/ArgumentsEditor.tsx';
import { seededDraft } from '../form/draft.ts';
import { Button } from '../ui/Button.tsx';
import { Note } from '../ui/Callout.tsx';
import { Select } from '../ui/inputs.tsx';
import { AnnotationBadges, Description } from '../viewers/ItemSummary.tsx';
import { ResultView } from '../viewers/ResultView.tsx';
import { type OfferedTools, useOfferedTools } from './offered-tools.ts';
import type { DrawerProps } from './preview-store.ts';

interface ToolCallProps extends Pick<OfferedTools, 'call'> {
  tool: Tool;
  serverId: string;
  picker: ReactNode;
}

function ToolCall({ tool, call, serverId, picker }: ToolCallProps) {
  const schema = asObject(tool.inputSchema);
  // Each tool keeps its arguments and its answer while another is picked.
  const [kept, setKept] = useState(
    new Map<string, { draft?: ReturnType<typeof seededDraft>; response?: JsonObject }>(),
  );
  const [underWay, setUnderWay] = useState<AbortController>();
  const keep = (change: object) => setKept((all) => new Map(all).set(tool.name, { ...all.get(tool.name), ...change }));
  const { draft, response } = kept.get(tool.name) ?? {};
  if (!draft) return void keep({ draft: seededDraft(schema) });
  const send = async () => {
    const abort = new AbortController();
    setUnderWay(abort);
    const answer = await call(tool.name, JSON.parse(draft.text), abort.signal);
    keep({ response: abort.signal.aborted ? undefined : answer });
    setUnderWay(undefined);
  };
  return (
    <div className="app-drawer app-tools">
      <div className="stack">
        <div className="row">
          {picker}
          <AnnotationBadges item={asObject(tool)} />
          <span className="grow" />
          <Button icon={underWay ? Square : Play} onClick={underWay ? () => underWay.abort() : send}>
            {underWay ? 'Cancel' : 'Call'}
          </Button>
        </div>
        <Description item={asObject(tool)} />
        <ArgumentsEditor
          schema={schema}
          draft={draft}
          flagsMissing={response !== undefined}
          onChange={(next) => keep({ draft: next })}
        />
      </div>
      <section aria-label="The App's answer" aria-busy={underWay !== undefined}>
        {asObject(response?.result).isError === true && <Note level="warning">The tool reported an error.</Note>}
        {response ? (
          <ResultView response={response} serverId={serverId} />
        ) : (
          <p className="soft">The App's answer appears here.</p>
        )}
      </section>
    </div>
  );
}

export function ToolsBadge({ frameId = '' }: DrawerProps) {
  const count = useOfferedTools((all) => all[frameId]?.tools.length);
  return count ? <span className="badge soft">{count}</span> : null;
}

/** Calls the tools that the App offers, as a host's model would. */
export function ToolsDrawer({ frameId = '', run }: DrawerProps) {
  const offered = useOfferedTools((all) => all[frameId]);
  const [picked, pick] = useState<string>();
  const tool = offered?.tools.find(({ name }) => name === picked) ?? offered?.tools[0];
  if (!offered || !tool)
    return (
      <div className="app-drawer">
        {offered?.problem ? (
          <Note level="warning">The App's tools cannot be listed. {truncate(offered.problem, 1000)}</Note>
        ) : (
          <p className="soft">Tools that the App itself offers, with app.registerTool(), can be called here.</p>
        )}
      </div>
    );
  const names = [...new Set(offered.tools.map(({ name }) => name))];
  const picker = <Select aria-label="The App's tool" options={names} value={tool.name} onChange={pick} />;
  return <ToolCall tool={tool} call={offered.call} serverId={run.serverId} picker={picker} />;
}
