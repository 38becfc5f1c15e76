import path from 'node:path';
import { Cancelled, Fault } from '#shared/failure.ts';
import { formatDuration } from '#shared/format.ts';
import type { Answer, Question } from '#shared/questions.ts';
import { targetEntry } from '../host/config/entry.ts';
import { describeFile } from '../host/config/sources.ts';
import { readWorkspace } from '../host/config/workspace.ts';
import { Host } from '../host/host.ts';
import { dataFolder } from '../host/paths.ts';
import type { Server } from '../host/servers/server.ts';
import type { Ask, TrafficSink } from '../host/services.ts';
import { withoutProgress } from './progress.ts';
import { printDiagnostic, printWarning } from './report.ts';
import { applyOptions, type Target, type TargetOptions } from './target.ts';

/** Nothing waits for a person: the options answer, or the command fails and says what was needed. */
function answerFromOptions(question: Question, options: TargetOptions): Answer {
  if (question.kind !== 'trust') {
    const { id, description, default: preset } = (question as Question<'input'>).input;
    if (preset !== undefined) return { value: preset };
    throw new Fault('configuration', `"${question.serverName}" needs the input "${id}" (${description}).`, {
      hint: `Pass --input ${id}=VALUE, or answer it once in the window.`,
    });
  }
  if (options.trust) return { trusted: true };
  const { serverName, source, launch, changed } = question;
  const state = changed ? 'has changed since it was trusted' : 'is not trusted yet';
  throw new Fault(
    'configuration',
    `"${serverName}" in ${source.path ?? source.label} ${state}. It would use: ${launch.target}`,
    {
      hint: 'Pass --trust to start it this once, or trust it in the window.',
    },
  );
}

async function answerInTerminal(question: Question, options: TargetOptions, signal?: AbortSignal): Promise<Answer> {
  if (question.kind === 'elicitation') return (await import('./elicitation.ts')).elicitInTerminal(question, signal);
  if (question.kind === 'sign-in' || question.kind === 'client')
    return (await import('./sign-in-questions.ts')).answerSignIn(question);
  if (question.kind === 'app' || question.kind === 'sampling') throw new Cancelled();
  if (question.kind !== 'approval') return answerFromOptions(question, options);
  if (options.allow?.includes(question.toolName))
    return { scope: 'once', wholeServer: false, arguments: question.arguments };
  throw new Fault(
    'configuration',
    `${question.toolName} is not marked read-only. Pass --allow ${question.toolName} to let the App call it.`,
  );
}

function stderrTraffic(): TrafficSink {
  let lastId = 0;
  return {
    nextId: () => ++lastId,
    backlog: () => undefined,
    write({ kind, direction, body, durationMs }) {
      const isMessage = kind === 'request' || kind === 'response' || kind === 'notification';
      const label = isMessage ? (direction === 'out' ? '-->' : '<--') : `[${kind}]`;
      printDiagnostic(`${label} ${body}${durationMs === undefined ? '' : `  (${formatDuration(durationMs)})`}`);
    },
  };
}

export function createTerminalHost(options: TargetOptions, { offersSampling = false } = {}): Host {
  const said = new Set<string>();
  const host = new Host({
    dataFolder: dataFolder(),
    ask: ((question: Question, signal?: AbortSignal) =>
      withoutProgress(() => answerInTerminal(question, options, signal))) as Ask,
    openBrowser: async (url) => (await import('./browser.ts')).openBrowser(url),
    withheld: offersSampling ? [] : ['sampling'],
    isAttended: false,
    traffic: options.verbose ? stderrTraffic() : undefined,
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
  applyOptions(host, options);
  return host;
}

/** Reads `--config`, or else the folder's files and the user's. */
export async function loadConfiguration(
  host: Host,
  { config }: TargetOptions,
  folder = process.cwd(),
): Promise<undefined> {
  const file = config === undefined ? undefined : describeFile(path.resolve(config));
  const { configuration } = host;
  configuration.workspace = readWorkspace(file?.format === 'workspace' ? file.path : folder);
  configuration.given = file && { file, isAlone: true };
  host.reload();
  await host.settled();
}

export async function findServer(host: Host, target: Target, options: TargetOptions): Promise<Server> {
  if (target === undefined) {
    throw new Fault('configuration', 'Give a target: --server NAME, --url URL, or -- COMMAND ARG...');
  }
  if (typeof target !== 'string') {
    host.configuration.loadSettings();
    return host.addUnsaved(targetEntry(target));
  }
  await loadConfiguration(host, options);
  return host.serverNamed(target);
}
