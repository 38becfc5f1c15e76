import path from 'node:path';
import type { ScreenshotJob, ScreenshotOutcome } from '#shared/apps/app.ts';
import { appUriOf } from '#shared/apps/app.ts';
import { Fault } from '#shared/failure.ts';
import { HOST_LABELS } from '#shared/hosts.ts';
import { stringifyJson } from '#shared/json.ts';
import { Apps } from '../host/apps/apps.ts';
import { readAppDocument } from '../host/apps/document.ts';
import { HOSTS } from '../host/hosts/hosts.ts';
import { resultOf } from '../host/protocol/reply.ts';
import type { Secrets } from '../host/secrets/secrets.ts';
import { printVerdict, runAsked, type UseOptions, withArgumentsRead } from './commands.ts';
import { showProgress } from './progress.ts';
import { printDiagnostic, printResult, printWarning } from './report.ts';
import type { Target } from './target.ts';
import { withServer } from './with-server.ts';

const PATIENCE_MS = 10_000;
const USUAL_WIDTH = 800;

export interface ScreenshotOptions extends UseOptions {
  out: string;
  theme: 'light' | 'dark';
  width?: number;
  height?: number;
}

export type Photographer = (
  apps: Apps,
  job: ScreenshotJob,
  file: string,
  secrets: Secrets,
) => Promise<ScreenshotOutcome>;

export function screenshot(
  name: string,
  target: Target,
  options: ScreenshotOptions,
  photograph: Photographer,
): Promise<number> {
  const { out, theme, height, timeout, json, as } = options;
  const rules = as && HOSTS[as].apps;
  if (as && !rules) throw new Fault('configuration', `${HOST_LABELS[as]} shows no Apps.`);
  const width = options.width ?? rules?.inlineWidth ?? USUAL_WIDTH;
  return withServer(target, options, async (server, host) => {
    const asked = await withArgumentsRead(options);
    await server.listed('tools');
    const tool = await server.catalog.tools.find(name);
    if (!tool) throw new Fault('configuration', `The server lists no tool named "${name}".`);
    const uri = appUriOf(tool);
    if (uri === undefined)
      throw new Fault('configuration', `${name} has no App: there is no _meta.ui.resourceUri in its definition.`);
    await readAppDocument(server, uri, undefined);
    const { run, item, reply } = await runAsked(host, { server, kind: 'tools', key: name }, asked);
    const job = {
      source: { serverId: server.entry.id, uri },
      tool: stringifyJson(item),
      input: run.arguments,
      result: stringifyJson(resultOf('tools/call', reply)),
      patienceMs: timeout ? timeout * 1000 : PATIENCE_MS,
    };
    showProgress('Waiting for the App');
    const file = path.resolve(out);
    const apps = new Apps(host);
    const outcome = host.secrets.hide(await photograph(apps, { ...job, theme, width, height }, file, host.secrets));
    apps.close();
    const { errors, violations, warnings, hasSettled } = outcome;
    for (const text of errors) printDiagnostic(`console error: ${text}`);
    for (const text of violations) printDiagnostic(`violation: ${text}`);
    for (const text of warnings) printWarning(text);
    if (!hasSettled) printWarning('The App was still busy when the picture was taken.');
    await printResult(`${json ? JSON.stringify({ file, width, ...outcome }) : file}\n`);
    return printVerdict(outcome.failure ? outcome : run);
  });
}
