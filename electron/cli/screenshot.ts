import path from 'node:path';
import type { ConsoleLine } from '#shared/apps/console.ts';
import { Fault, messageOf } from '#shared/failure.ts';
import { HOST_LABELS } from '#shared/hosts.ts';
import { isReadOnly } from '#shared/items.ts';
import { stringifyJson } from '#shared/json.ts';
import { type AppFields, frameOf, isLocale } from '#shared/saved/app-actions.ts';
import type { AppScript } from '../host/apps/requests.ts';
import { HOSTS } from '../host/hosts/hosts.ts';
import { Player } from '../host/player/player.ts';
import { appOf, faultsIn, QUIET, type Scene, showScene } from '../host/player/showing.ts';
import { findState } from '../host/saved/states.ts';
import { writeWhole } from '../host/storage/writing.ts';
import { command } from './command.ts';
import { argumentsFor, printVerdict, runAsked, type UseOptions, withArgumentsRead } from './commands.ts';
import { printDiagnostic, printResult, printWarning, showProgress } from './report.ts';
import type { Target } from './target.ts';
import { withServer } from './with-server.ts';

export interface ScreenshotOptions extends UseOptions, Pick<AppFields, 'theme' | 'locale' | 'mode'> {
  /** A model is given the picture itself. */
  out?: string;
  state?: string;
  width?: number;
  height?: number;
}

export async function screenshot(key: string, target: Target, given: ScreenshotOptions): Promise<number> {
  const { out, timeout, json, as } = given;
  const { terminal, isModel } = command();
  if (out === undefined && !isModel) throw new Fault('configuration', 'Name the PNG to write with --out.');
  if (as && !HOSTS[as].apps) throw new Fault('configuration', `${HOST_LABELS[as]} shows no Apps.`);
  if (given.locale !== undefined && !isLocale(given.locale))
    throw new Fault('configuration', '--locale takes a language tag, such as de-DE.');
  const state = given.state === undefined ? undefined : findState(process.cwd(), key, given.state);
  const options = await withArgumentsRead({ args: stringifyJson(state?.arguments ?? {}), ...given });
  const { theme = state?.theme, locale = state?.locale, mode = state?.mode } = options;
  const saved = frameOf(state?.size);
  const isResized = options.width !== undefined || options.height !== undefined;
  const size = isResized
    ? { width: options.width ?? saved.width, height: options.height ?? saved.height }
    : state?.size;

  return withServer(target, options, async (server, host) => {
    const tool = await server.catalog.tools.findCurrent(key);
    if (!tool) throw new Fault('configuration', `The server lists no tool named "${key}".`);
    const uri = await appOf(server, tool, mode);
    const player = new Player(host.services);
    try {
      player.warmUp();
      const isGiven = state?.result !== undefined || state?.streaming;
      const answered = isGiven
        ? undefined
        : await runAsked(host, { server, kind: 'tools', key, locale: locale ?? 'en-US' }, options);
      const scene: Scene = {
        ...{ server, tool, answered, theme, locale, mode, size, result: state?.result, streaming: state?.streaming },
        arguments: answered?.run.arguments ?? argumentsFor('tools', tool, options),
        patienceMs: timeout ? timeout * 1000 : undefined,
      };
      showProgress('Waiting for the App');
      const script = { by: 'app in a test command', around: allowing(options.allow) } as const;
      await showScene(player, { ...host, script }, uri, scene);
      const hasSettled = await player.ask('settle', QUIET.ms, QUIET.longestMs);
      const picture = await player.picture();
      const report = host.secrets.hide(await player.ask('report'));
      const file = out === undefined ? undefined : path.resolve(out);
      if (file)
        await writeWhole(file, picture).catch((error) => Promise.reject(new Fault('configuration', messageOf(error))));
      if (isModel) terminal.attach?.({ data: picture.toString('base64'), mimeType: 'image/png' });

      const [fault, ...others] = faultsIn(report);
      const failure =
        fault === undefined ? undefined : ({ side: 'tool', message: [fault, ...others].join('\n') } as const);
      const status = printVerdict(failure ? { failure } : (answered?.run ?? {}));
      const texts = (holds: (line: ConsoleLine) => boolean) => report.lines.filter(holds).map(({ text }) => text);
      const violations = texts(({ kind }) => kind === 'violation');
      const [errors = [], warnings = []] = ['error', 'warning'].map((wanted) =>
        texts(({ kind, level }) => level === wanted && kind !== 'violation'),
      );
      for (const text of errors) if (!failure?.message.includes(text)) printDiagnostic(`console error: ${text}`);
      for (const text of warnings) printWarning(text);
      if (!hasSettled) printWarning('The App was still busy when the picture was taken.');
      const { width, height } = report;
      const facts = { file, width, height, hasSettled, errors, violations, warnings, failure };
      await printResult(`${json ? JSON.stringify(facts) : (file ?? `${width}x${height}`)}\n`);
      return status;
    } finally {
      await player.stop();
    }
  });
}

/** Read-only tools, and those that were named. */
function allowing(names: string[] = []): AppScript['around'] {
  return async (tool, _, perform) => {
    if (isReadOnly(tool) || names.includes(String(tool.name))) return perform();
    throw new Fault(
      'configuration',
      `${tool.name} is not marked read-only. Pass --allow ${tool.name} to let the App call it.`,
    );
  };
}
