import './report.css';
import { BellOff, Play } from 'lucide-react';
import { type Finding, type Report, RULES, type TokenCosts } from '#shared/checks.ts';
import { formatCount, formatDuration, plural } from '#shared/format.ts';
import { useReports } from '../host/reports.ts';
import { act, failureOfServer, useHost, useRequest } from '../host/state.ts';
import { Button, LinkButton } from '../ui/Button.tsx';
import { Callout, FailureCard } from '../ui/Callout.tsx';
import { Clamped } from '../ui/Clamped.tsx';
import { Empty, PageFrame, Section } from '../ui/page.tsx';
import { CommandButton } from '../window/commands.tsx';
import { openFinding } from './ProblemsPane.tsx';

const PLOT = { width: 160, height: 22 };

function TokenChart({ costs: { tools, instructions } }: { costs: TokenCosts }) {
  const rows = instructions > 0 ? [...tools, { key: '(instructions)', tokens: instructions }] : tools;
  const most = Math.max(...rows.map(({ tokens }) => tokens));
  return (
    <table className="chart" aria-label="Estimated tokens of the dearest tools">
      <tbody>
        {rows.map(({ key, tokens }) => (
          <tr key={key}>
            <th scope="row" className="mono ellipsis">
              {key}
            </th>
            <td className="chart-track">
              <div className="chart-bar" style={{ width: `${(tokens / most) * 100}%` }} />
            </td>
            <td>{formatCount(tokens)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Plot({ durations }: { durations: number[] }) {
  const { width, height } = PLOT;
  const [most, step] = [Math.max(...durations) || 1, Math.min(8, width / durations.length)];
  const bars = durations.map((ms, index) => `M${(index + 0.5) * step} ${height}v${-Math.max(1, (ms / most) * height)}`);
  return (
    <svg width={width} height={height} role="img" aria-label="Each run, the oldest first">
      <path d={bars.join('')} strokeWidth={step * 0.7} />
    </svg>
  );
}

function Latencies({ serverId }: { serverId: string }) {
  const revision = useHost((state) => state.store.revision);
  const { value: tools = [] } = useRequest('runs.latencies', { serverId }, revision);
  if (tools.length === 0) return <p className="soft">Run a tool, and its times appear here.</p>;
  return (
    <table className="chart" aria-label="Latency">
      <thead className="soft">
        <tr>
          {['Tool', 'Over time', 'Runs', 'Median', '95th', 'Slowest'].map((heading) => (
            <th key={heading} scope="col">
              {heading}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {tools.map(({ key, durations }) => {
          const sorted = durations.toSorted((a, b) => a - b);
          return (
            <tr key={key}>
              <th scope="row" className="mono ellipsis">
                {key}
              </th>
              <td className="chart-track">
                <Plot durations={durations} />
              </td>
              <td>{sorted.length}</td>
              {[0.5, 0.95, 1].map((share) => (
                <td key={share}>{formatDuration(sorted[Math.ceil(sorted.length * share) - 1] ?? 0)}</td>
              ))}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

const TITLES = { error: 'Errors', warning: 'Warnings', info: 'Advice' };

function Rule({ serverId, findings, more = 0 }: { serverId: string; findings: Finding[]; more?: number }) {
  const { code = '', level = 'info', fix } = findings[0] ?? {};
  // Each host has its own cause, and so its own fix.
  const hasOneFix = findings.every((finding) => finding.fix === fix);
  return (
    <Callout level={level}>
      <div className="row">
        <strong className="mono grow">{code}</strong>
        <Button
          look="quiet"
          icon={BellOff}
          disabled={!Object.hasOwn(RULES, code)}
          aria-label={`Switch off ${code}`}
          title="For this project, in mcp-workbench.json"
          onClick={() => act('checks.switch', { serverId, code, isOn: false })}
        >
          Switch Off
        </Button>
      </div>
      <Clamped height={150}>
        <ul>
          {findings.map((finding) => (
            <li key={finding.place + finding.message}>
              <LinkButton onClick={() => openFinding(serverId, finding)}>{finding.place}</LinkButton>: {finding.message}
              {!hasOneFix && <span className="soft"> {finding.fix}</span>}
            </li>
          ))}
          {more > 0 && <li className="soft">and {formatCount(more)} more</li>}
        </ul>
      </Clamped>
      {hasOneFix && fix && <p className="soft">{fix}</p>}
    </Callout>
  );
}

function Findings({ serverId, report: { findings, more, switchedOff } }: { serverId: string; report: Report }) {
  return (
    <>
      {Object.entries(TITLES).map(([level, title]) => {
        const ofLevel = findings.filter((finding) => finding.level === level);
        const rules = [...Map.groupBy(ofLevel, ({ code }) => code)];
        return (
          rules.length > 0 && (
            <Section key={level} title={title}>
              {rules.map(([code, ofRule]) => (
                <Rule key={code} serverId={serverId} findings={ofRule} more={more[code]} />
              ))}
            </Section>
          )
        );
      })}
      {switchedOff.length > 0 && (
        <Section title="Switched off in this project">
          {switchedOff.map((code) => (
            <div key={code} className="row">
              <code className="grow">{code}</code>
              <Button
                aria-label={`Switch on ${code}`}
                onClick={() => act('checks.switch', { serverId, code, isOn: true })}
              >
                Switch On
              </Button>
            </div>
          ))}
        </Section>
      )}
    </>
  );
}

/** What the checks found, what the tools cost a model, and how fast they have answered. */
export default function ReportPage({ serverId }: { serverId: string }) {
  const server = useHost((state) => state.servers[serverId]);
  const { report, failure: checkFailure } = useReports()[serverId] ?? {};
  const failure = failureOfServer(server) ?? checkFailure;
  if (!server) return <Empty>This server is no longer configured.</Empty>;
  const start = <CommandButton look="primary" icon={Play} command="startServer" serverId={serverId} label="Start" />;
  return (
    <PageFrame title={`Report on ${server.name}`} actions={server.status.state === 'stopped' && start}>
      {failure && <FailureCard failure={failure} />}
      {!report && !failure && (
        <p className="soft">{server.details ? 'Checking…' : 'It is checked once it has started. No tool is called.'}</p>
      )}
      {report?.findings.length === 0 && !failure && <p className="ok">The checks found nothing.</p>}
      {report && <Findings serverId={serverId} report={report} />}
      {report && report.tokens.total > 0 && (
        <Section title={`Cost to a model: an estimated ${plural(report.tokens.total, 'token')} in each request`}>
          <p className="soft">It is less in {report.tokens.deferredBy}.</p>
          <TokenChart costs={report.tokens} />
        </Section>
      )}
      <Section title="Latency of recent runs">
        <Latencies serverId={serverId} />
      </Section>
    </PageFrame>
  );
}
