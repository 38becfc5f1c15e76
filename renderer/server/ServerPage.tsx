import {
  Bug,
  ClipboardCheck,
  Columns3,
  Ellipsis,
  type LucideIcon,
  Pencil,
  Play,
  Power,
  RotateCw,
  Square,
} from 'lucide-react';
import { useMemo } from 'react';
import type { CommandId } from '#shared/commands.ts';
import { plural, truncate } from '#shared/format.ts';
import { asObject, asString, type JsonObject, own, tryParseJson } from '#shared/json.ts';
import { CATALOG_KINDS, LISTS, PROTOCOL_CHOICES, type ProtocolChoice } from '#shared/mcp.ts';
import { SKILLS_EXTENSION } from '#shared/skills.ts';
import type { ServerDetails, ServerView } from '#shared/state.ts';
import { LaunchFacts } from '../config/LaunchFacts.tsx';
import { SavedInputList } from '../config/SavedInputs.tsx';
import { useListsSettled } from '../host/reports.ts';
import { accountOf, act, stateLabel, useHost, wantsSignIn } from '../host/state.ts';
import { ConnectAs, ConnectedAsBadge } from '../hosts/ConnectAs.tsx';
import { AccountCard } from '../sign-in/AccountCard.tsx';
import { Button, ExternalLink, IconButton, LinkButton } from '../ui/Button.tsx';
import { Clamped } from '../ui/Clamped.tsx';
import { OfferedIcon, StatusDot } from '../ui/icons.tsx';
import { Checkbox, Labelled, Select } from '../ui/inputs.tsx';
import { lazyComponent } from '../ui/lazy.tsx';
import { Empty, Facts, PageFrame, Section } from '../ui/page.tsx';
import { JsonBlock } from '../viewers/blocks.tsx';
import { Prose } from '../viewers/Markdown.tsx';
import { applicableTo, CommandButton, runCommand, showServerMenu } from '../window/commands.tsx';
import { ClientOptionsForm } from './ClientOptionsForm.tsx';
import { ServerAlerts } from './ServerAlerts.tsx';

const VerdictLine = lazyComponent(() => import('../hosts/VerdictLine.tsx'));

const TRANSPORT_LABELS = { stdio: 'stdio', http: 'Streamable HTTP', sse: 'HTTP+SSE' };
const PROTOCOL_LABELS: Partial<Record<ProtocolChoice, string>> = { auto: 'Detect', legacy: 'Any before 2026-07-28' };
const PROTOCOLS = PROTOCOL_CHOICES.map((value) => ({ value, label: PROTOCOL_LABELS[value] ?? value }));

const EXTENSIONS_SHOWN = 50;
const UNUSED = 'declared, and not used by the workbench';

const EXTENSION_NOTES: Record<string, string> = {
  'io.modelcontextprotocol/ui': 'Apps',
  'io.modelcontextprotocol/tasks': 'Tasks',
  [SKILLS_EXTENSION]: 'Skills',
  'io.modelcontextprotocol/oauth-client-credentials': 'Sign-in with client credentials',
  'io.modelcontextprotocol/enterprise-managed-authorization': 'Enterprise sign-in',
  'io.modelcontextprotocol/events': `Events: ${UNUSED}`,
};

/** The extensions that a server declares, if any. */
function extensionsIn({ extensions, events }: JsonObject) {
  const declared = Object.keys(asObject(extensions)).map((name) => [name, own(EXTENSION_NOTES, name) ?? UNUSED]);
  if (events != null) declared.unshift(['capabilities.events', `Events in ChatGPT's form: ${UNUSED}`]);
  if (declared.length === 0) return undefined;
  return declared.slice(0, EXTENSIONS_SHOWN).map(([name = '', note]) => (
    <p key={name + note}>
      <code>{truncate(name, 200)}</code> <span className="soft">{note}</span>
    </p>
  ));
}

function About({ server, details }: { server: ServerView; details: ServerDetails }) {
  const info = asObject(tryParseJson(details.info));
  const capabilities = useMemo(() => asObject(tryParseJson(details.capabilities)), [details.capabilities]);
  const said = (key: string) => truncate(asString(info[key]) ?? '', 2000);
  const counts = CATALOG_KINDS.flatMap((kind) =>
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
          Extensions: extensionsIn(capabilities),
          Instructions: details.instructions && (
            <Clamped height={114}>
              <Prose text={details.instructions} />
            </Clamped>
          ),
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
  const choose = (choice: ProtocolChoice) => act('servers.setProtocol', { serverId, protocol: choice });
  return (
    <div className="row wrap">
      <Labelled label="Protocol">
        <Select options={PROTOCOLS} value={protocol} onChange={choose} />
      </Labelled>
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
  const inputs = useHost((state) => state.savedInputs).filter((saved) => saved.serverId === serverId);
  const account = useHost((state) => accountOf(state.accounts, serverId));
  const isSettled = useListsSettled(serverId);
  if (!server) return <Empty>This server is no longer configured. Its runs are still in History.</Empty>;
  const { name, status, details, source, launch } = server;
  const title = (
    <>
      {details?.hasIcon && <OfferedIcon of={{ serverId }} />}
      <span className="ellipsis">{name}</span>
      <span className="row page-status soft" role="status">
        <StatusDot server={server} />
        {stateLabel(server)}
      </span>
      <ConnectedAsBadge serverId={serverId} />
    </>
  );
  const command = (id: CommandId, label: string, icon: LucideIcon, look?: 'primary') =>
    applicableTo(id, server) && (
      <CommandButton look={look} icon={icon} command={id} serverId={serverId} label={label} />
    );
  const actions = (
    <>
      {command('enableServer', 'Enable', Power, 'primary')}
      {status.state === 'stopped'
        ? command('startServer', 'Start', Play, 'primary')
        : command(
            'restartServer',
            'Restart',
            RotateCw,
            status.state === 'error' && !wantsSignIn(server) ? 'primary' : undefined,
          )}
      {command('debugServer', 'Debug', Bug)}
      {command('stopServer', status.state === 'stopping' ? 'Kill' : 'Stop', Square)}
      {details && command('showHosts', 'Hosts', Columns3)}
      {details && command('showReport', 'Report', ClipboardCheck)}
      {command('editServer', 'Edit', Pencil)}
      <IconButton label="More" icon={Ellipsis} onClick={(event) => showServerMenu(serverId, event.currentTarget)} />
    </>
  );
  return (
    <PageFrame title={title} actions={actions}>
      <ServerAlerts server={server} />
      {details && isSettled && <VerdictLine serverId={serverId} />}
      {status.state === 'running' && <p className="soft">Pick a tool in the sidebar to try it.</p>}
      {details && <About server={server} details={details} />}
      {account && (
        <Section title="Account">
          <AccountCard account={account} />
        </Section>
      )}
      <Section title="Connection">
        <LaunchFacts source={source} launch={launch} />
        <ConnectAs serverId={serverId} />
        <ProtocolPicker server={server} />
        {(source.path || source.kind === 'provider') && (
          <Checkbox
            label="Start when the workbench or its folder opens, once trusted"
            defaultChecked={server.startsOnOpen}
            onChange={(startsOnOpen) => act('servers.setStartsOnOpen', { serverId, startsOnOpen })}
          />
        )}
        {launch.transport === 'stdio' && !server.isWatched && applicableTo('editServer', server) && (
          <p className="soft">
            To restart it whenever you save its code,{' '}
            <LinkButton onClick={() => runCommand('editServer', serverId)}>name the files to watch</LinkButton>.
          </p>
        )}
      </Section>
      <Section title="What the workbench offers it">
        <ClientOptionsForm serverId={serverId} saved={server.client} />
      </Section>
      {inputs.length > 0 && (
        <Section title="Saved inputs">
          <SavedInputList inputs={inputs} />
        </Section>
      )}
    </PageFrame>
  );
}
