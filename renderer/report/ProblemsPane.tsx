import { ClipboardCheck } from 'lucide-react';
import { useMemo } from 'react';
import type { Finding, Report } from '#shared/checks.ts';
import type { Problem } from '#shared/failure.ts';
import type { ServerView } from '#shared/state.ts';
import { openFile } from '../config/files.ts';
import { connectionProblems, useReports } from '../host/reports.ts';
import { useHost } from '../host/state.ts';
import { showHosts } from '../hosts/store.ts';
import { LEVEL_ICONS } from '../ui/Callout.tsx';
import { Empty } from '../ui/page.tsx';
import { Cell, Table } from '../ui/Table.tsx';
import { CommandButton } from '../window/commands.tsx';
import { openListed, openPage } from '../window/tabs.ts';

export interface PlacedProblem extends Problem {
  place: string;
  fix?: string;
  open(): void;
}

const LEVELS = ['error', 'warning', 'info'];
const FAILED = { code: 'server-failed', level: 'error' } as const;
const NEEDS_SIGN_IN = { code: 'sign-in-needed', level: 'info' } as const;

export function openFinding(serverId: string, { item, host, tools }: Pick<Finding, 'item' | 'host' | 'tools'>): void {
  if (host) showHosts(serverId, { host, key: tools?.length === 1 ? tools[0] : undefined });
  else if (item) openListed({ serverId, ...item }, item.key);
  else openPage({ type: 'server', serverId });
}

/** A row is one line, and a long name would push what is wrong off its end. */
const withShortNames = (place: string) => place.replace(/([\w.-]{28})[\w.-]{4,}/g, '$1…');

function serverProblems(server: ServerView, report: Report | undefined): PlacedProblem[] {
  const { id: serverId, name: place, status } = server;
  const failure: Problem[] =
    status.state === 'error'
      ? [{ ...(server.signIn === 'needed' ? NEEDS_SIGN_IN : FAILED), message: status.failure.message }]
      : [];
  // A report holds what was seen in the traffic too.
  const found: (Problem & Partial<Finding>)[] = [...failure, ...(report?.findings ?? connectionProblems(server))];
  return found.map((finding) => ({
    ...finding,
    message: finding.item ? `${withShortNames(finding.place ?? '')}: ${finding.message}` : finding.message,
    place,
    open: () => openFinding(serverId, finding),
  }));
}

export function useProblems(): PlacedProblem[] {
  const servers = useHost((state) => state.servers);
  const inConfiguration = useHost((state) => state.configProblems);
  const savedCalls = useHost((state) => state.savedCalls);
  const evals = useHost((state) => state.evals.files);
  const reports = useReports();
  return useMemo(() => {
    const inFiles = [
      ...inConfiguration,
      ...savedCalls.flatMap(({ file, problem }) =>
        problem ? { ...problem, file, code: 'invalid-saved-call', level: 'error' as const } : [],
      ),
      ...evals.flatMap(({ file, problem }) =>
        problem ? { ...problem, file, code: 'invalid-eval', level: 'error' as const } : [],
      ),
    ];
    const all: PlacedProblem[] = [
      ...inFiles.map((problem) => ({
        ...problem,
        place: [problem.file?.split(/[\\/]/).slice(-3).join('/'), problem.line, problem.column]
          .filter(Boolean)
          .join(':'),
        open: () => problem.file && openFile(problem.file, { line: problem.line }),
      })),
      ...Object.values(servers).flatMap((server) => serverProblems(server, reports[server.id]?.report)),
    ];
    return all.sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
  }, [servers, inConfiguration, savedCalls, evals, reports]);
}

export function ProblemsPane({ problems }: { problems: PlacedProblem[] }) {
  return (
    <>
      <div className="bar panel-tools">
        <CommandButton look="quiet" icon={ClipboardCheck} command="showReport" label="Report" />
      </div>
      <div className="pane panel-body">
        {problems.length === 0 ? (
          <Empty>No problems. Faults in configuration files, lists and traffic appear here.</Empty>
        ) : (
          <Table
            label="All problems"
            page={{ total: problems.length, offset: 0, rows: problems }}
            onSelect={({ open }) => open()}
          >
            {({ level, message, fix, code, place }) => {
              const Icon = LEVEL_ICONS[level];
              return (
                <>
                  <Cell className={`cell-icon ${level}`}>
                    <Icon aria-hidden={false} aria-label={level} role="img" />
                  </Cell>
                  <Cell className="cell-source" title={place}>
                    {place}
                  </Cell>
                  <Cell className="grow cell-prose" title={fix ? `${message}\n${fix}` : message}>
                    {message} <span className="soft">{fix}</span>
                  </Cell>
                  <Cell className="soft cell-fixed">{code}</Cell>
                </>
              );
            }}
          </Table>
        )}
      </div>
    </>
  );
}
