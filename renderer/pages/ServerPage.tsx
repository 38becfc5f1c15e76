import { Ellipsis, Play, RotateCw, Square } from 'lucide-react';
import { useMemo } from 'react';
import { plural, truncate } from '#shared/format.ts';
import { asObject, asString, tryParseJson } from '#shared/json.ts';
import { LIST_KINDS, LISTS, PROTOCOL_CHOICES, type ProtocolChoice } from '#shared/mcp.ts';
import type { ServerDetails, ServerView } from '#shared/state.ts';
import { runCommand, showServerMenu } from '../commands/registry.ts';
import { act, useHost } from '../host/state.ts';
import { connectionProblems } from '../panel/ProblemsPane.tsx';
import { OfferedIcon, STATE_LABELS, StatusDot } from '../tree/icons.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { Callout, FailureCard } from '../ui/Callout.tsx';
import { Empty } from '../ui/Empty.tsx';
import { Facts } from '../ui/Facts.tsx';
import { JsonBlock } from '../viewers/blocks.tsx';
import { ExternalLink } from '../viewers/ExternalLink.tsx';
import { Prose } from '../viewers/Markdown.tsx';
import { LaunchFacts } from './LaunchFacts.tsx';
import { PageFrame, Section } from './PageFrame.tsx';

const TRANSPORT_LABELS = { stdio: 'stdio', http: 'Streamable HTTP', sse: 'HTTP+SSE' };
const PROTOCOL_LABELS: Partial<Record<ProtocolChoice, string>> = { auto: 'Detect', legacy: 'Any before 2026-07-28' };

function About({ server, details }: { server: ServerView; details: ServerDetails }) {
  const info = asObject(tryParseJson(details.info));
  const capabilities = useMemo(() => asObject(tryParseJson(details.capabilities)), [details.capabilities]);
  const said = (key: string) => truncate(asString(info[key]) ?? '', 2000);
  const counts = LIST_KINDS.flatMap((kind) =>
    server.lists[kind]?.revision ? plural(server.lists[kind].count, LISTS[kind].noun) : [],
  );
  const process = details.pid && server.status.state === 'running' ? `, process ${details.pid}` : '';
  return (
    <Section title="What it says of itself">
      <Facts>
        {{
          Name: [said('title'), said('name'), said('version')].filter(Boolean).join(' · '),
          Description: said('description'),
          Website: said('websiteUrl') && <ExternalLink url={said('websiteUrl')} />,
          Speaks: `${details.protocolVersion} over ${TRANSPORT_LABELS[details.transport]}${process}`,
          Offers: counts.join(', '),
          Instructions: details.instructions && <Prose text={details.instructions} />,
        }}
      </Facts>
      <JsonBlock
        title="Capabilities"
        detail={Object.keys(capabilities).join(', ')}
        name="capabilities"
        value={capabilities}
        startsFolded
      />
    </Section>
  );
}

function ProtocolPicker({ server: { id: serverId, protocol, details } }: { server: ServerView }) {
  const choose = (choice: string) => act('servers.setProtocol', { serverId, protocol: choice as ProtocolChoice });
  return (
    <div className="row wrap">
      <label className="row">
        <span className="soft">Protocol</span>
        <select className="input" value={protocol} onChange={({ target }) => choose(target.value)}>
          {PROTOCOL_CHOICES.map((choice) => (
            <option key={choice} value={choice}>
              {PROTOCOL_LABELS[choice] ?? choice}
            </option>
          ))}
        </select>
      </label>
      {details?.eraRemembered && (
        <>
          <span className="soft">Remembered as a legacy server, since it did not take the probe.</span>
          <Button onClick={() => choose('auto')}>Detect Again</Button>
        </>
      )}
    </div>
  );
}

export function ServerPage({ serverId }: { serverId: string }) {
  const server = useHost((state) => state.servers[serverId]);
  if (!server) return <Empty>This server is no longer configured. Its runs are still in History.</Empty>;
  const { name, status, details, source, launch } = server;
  const title = (
    <>
      {details?.hasIcon && <OfferedIcon of={{ serverId }} />}
      <span className="ellipsis">{name}</span>
      <span className="row page-status soft" role="status">
        <StatusDot state={status.state} />
        {STATE_LABELS[status.state]}
      </span>
    </>
  );
  const actions = (
    <>
      {status.state === 'stopped' ? (
        <Button look="primary" icon={Play} onClick={() => runCommand('startServer', serverId)}>
          Start
        </Button>
      ) : (
        <Button
          look={status.state === 'error' ? 'primary' : undefined}
          icon={RotateCw}
          onClick={() => runCommand('restartServer', serverId)}
        >
          Restart
        </Button>
      )}
      {status.state !== 'stopped' && status.state !== 'error' && (
        <Button icon={Square} onClick={() => runCommand('stopServer', serverId)}>
          {status.state === 'stopping' ? 'Kill' : 'Stop'}
        </Button>
      )}
      <IconButton label="More" icon={Ellipsis} onClick={(event) => showServerMenu(serverId, event.currentTarget)} />
    </>
  );
  return (
    <PageFrame title={title} actions={actions}>
      {status.state === 'error' && (
        <FailureCard
          failure={status.failure}
          actions={<Button onClick={() => runCommand('showOutput', serverId)}>Show Output</Button>}
        />
      )}
      {connectionProblems(server).map(({ level, message }) => (
        <Callout key={message} level={level === 'info' ? 'info' : 'warning'}>
          <p>{message}</p>
        </Callout>
      ))}
      {status.state === 'running' && <p className="soft">Pick a tool in the sidebar to try it.</p>}
      {details && <About server={server} details={details} />}
      <Section title="Connection">
        <LaunchFacts source={source} launch={launch} />
        <ProtocolPicker server={server} />
      </Section>
    </PageFrame>
  );
}
