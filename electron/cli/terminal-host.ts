import { joinWords } from '#shared/config/command-line.ts';
import { Cancelled, Fault } from '#shared/failure.ts';
import { formatDuration } from '#shared/format.ts';
import type { Answer, Question } from '#shared/questions.ts';
import type { TrafficEntry } from '#shared/traffic.ts';
import { targetEntry } from '../host/config/entry.ts';
import { createHost, type Host } from '../host/host.ts';
import { allKeepers, keepersHere, thisFolder } from '../host/kept/keepers.ts';
import { dataFolder, isInside } from '../host/paths.ts';
import { ForWindow } from '../host/recordings/for-window.ts';
import type { Server } from '../host/servers/server.ts';
import type { Ask, TrafficSink } from '../host/services.ts';
import { elicitOrFail } from './answering.ts';
import { command } from './command.ts';
import { addKeptServers } from './kept/copies.ts';
import { printDiagnostic, printWarning } from './report.ts';
import { applyOptions, type Target, type TargetOptions } from './target.ts';

function answerTrust(question: Question<'trust'>, { trust, unconfined }: TargetOptions): Answer {
  const { serverName, source, launch, changed, isUnconfined } = question;
  if (isUnconfined && !unconfined)
    throw new Fault('configuration', `"${serverName}" asks for a sandbox, and Windows has none.`, {
      hint: 'Pass --trust --unconfined to run it with all your permissions, or agree to that in the window.',
    });
  if (trust) return { trusted: true };
  const state = changed ? 'has changed since it was trusted' : 'is not trusted yet';
  const notes = Object.entries(launch.notes ?? {}).map(([label, note]) => `\n${label}: ${note.replaceAll('\n', '; ')}`);
  throw new Fault(
    'configuration',
    `"${serverName}" in ${source.path ?? source.label} ${state}. It would use: ${launch.target}${notes.join('')}`,
    {
      hint: 'Pass --trust to start it this once, or trust it in the window.',
    },
  );
}

/** The options answer where they can. Otherwise the command fails, and says what was needed. */
async function answerInTerminal(question: Question, options: TargetOptions, signal?: AbortSignal): Promise<Answer> {
  const needs = (what: string, hint?: string) => new Fault('configuration', what, { hint });
  switch (question.kind) {
    case 'trust':
      return answerTrust(question, options);
    case 'input': {
      const { id, description, default: preset } = question.input;
      if (preset !== undefined) return { value: preset };
      throw needs(
        `"${question.serverName}" needs the input "${id}" (${description}).`,
        `Pass --input ${id}=VALUE, or answer it once in the window.`,
      );
    }
    case 'project':
      throw needs(
        `"${question.serverName}" is one of your own servers, which the files of ${question.folder} may not use unasked.`,
        `If you trust those files, pass --server ${joinWords([question.serverName])}, or run them once in the window.`,
      );
    case 'elicitation':
      return elicitOrFail(question, signal);
    case 'sign-in':
    case 'client':
      return (await import('./sign-in-questions.ts')).answerSignIn(question);
    default:
      throw new Cancelled();
  }
}

export function printTraffic({ kind, direction, body, durationMs }: TrafficEntry): void {
  const isMessage = kind === 'request' || kind === 'response' || kind === 'notification';
  const label = isMessage ? (direction === 'out' ? '-->' : '<--') : `[${kind}]`;
  printDiagnostic(`${label} ${body}${durationMs === undefined ? '' : `  (${formatDuration(durationMs)})`}`);
}

function stderrTraffic(): TrafficSink {
  let lastId = 0;
  return { nextId: () => ++lastId, backlog: () => undefined, write: printTraffic };
}

interface HostKind {
  offersSampling?: boolean;
  /** That of a kept server, whose host outlasts the command. */
  recording?: ForWindow;
}

export function createTerminalHost(
  options: TargetOptions,
  { offersSampling, recording: lasting }: HostKind = {},
): Host {
  const said = new Set<string>();
  // Where a server is kept, somebody may be watching in the window.
  const isWatched = !lasting && (command().kept !== undefined || keepersHere().length > 0);
  const own = isWatched ? new ForWindow(() => host, printWarning) : undefined;
  if (own) command().cleanUps.push(() => own.close());
  if (options.verbose) own?.listeners.add(printTraffic);
  const recording = lasting ?? own;
  const host: Host = createHost({
    dataFolder: dataFolder(),
    ask: ((question: Question, signal?: AbortSignal) => answerInTerminal(question, options, signal)) as Ask,
    openBrowser: async (url) => (await import('./browser.ts')).openBrowser(url),
    withheld: offersSampling ? [] : ['sampling'],
    isAttended: false,
    electron: async () => (await import('./electron-runtime.ts')).electronCommand(),
    isLasting: lasting !== undefined,
    traffic: recording ?? (options.verbose ? stderrTraffic() : undefined),
    runStore: recording,
    checkSchema: async (schema, value) => (await import('../host/checks/schema.ts')).checkSchema(schema, value),
    publish({ notices = {}, signIns = {} }) {
      for (const view of Object.values(signIns)) {
        const lines = view?.steps.flatMap(({ warnings }) => warnings.map((warning) => `warning: ${warning}`)) ?? [];
        if (view?.canRegisterAnew)
          lines.push('If the provider no longer knows this client, press Ctrl+C and run this again.');
        for (const line of lines) {
          if (!said.has(line)) printDiagnostic(line);
          said.add(line);
        }
      }
      for (const notice of Object.values(notices)) if (notice) printWarning(notice.message);
    },
  });
  command().hide = host.secrets.hide;
  applyOptions(host, options);
  return host;
}

export async function findServer(host: Host, target: Target, options: TargetOptions): Promise<Server> {
  if (target === undefined) {
    throw new Fault('configuration', 'Give a target: --server NAME, --url URL, or -- COMMAND ARG...');
  }
  if (typeof target === 'string') {
    const kept = (await addKeptServers(host, options)).find(({ name }) => name === target);
    await host.servers.loadFrom(process.cwd(), options.config ?? kept?.config);
    const above = !kept && allKeepers().find(({ name, folder }) => name === target && isInside(folder, thisFolder()));
    if (above) printWarning(`${target} is kept for ${above.folder}. To reach it, run this there.`);
  } else host.configuration.loadSettings();
  const server = typeof target === 'string' ? host.servers.named(target) : host.servers.addUnsaved(targetEntry(target));
  server.signIn.flaws.given = options.accept ?? [];
  return server;
}
