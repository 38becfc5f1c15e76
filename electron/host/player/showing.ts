import { type ConsoleLine, isFault, withPlace } from '#shared/apps/console.ts';
import { type Feed, resultIn } from '#shared/apps/feed.ts';
import type { PlayerReport } from '#shared/apps/player.ts';
import { USUAL_WIDTH, VIEWPORTS } from '#shared/apps/viewports.ts';
import { Fault } from '#shared/failure.ts';
import { HOST_LABELS } from '#shared/hosts.ts';
import { type JsonObject, stringifyJson } from '#shared/json.ts';
import { type AppFields, frameOf } from '#shared/saved/app-actions.ts';
import { Apps } from '../apps/apps.ts';
import { readAppDocument } from '../apps/document.ts';
import type { AppParts } from '../apps/requests.ts';
import { HOSTS } from '../hosts/hosts.ts';
import type { AnsweredRun } from '../runs/runs.ts';
import type { Server } from '../servers/server.ts';
import type { Player } from './player.ts';

const CORNER = { width: 400, height: 300 };
const PATIENCE_MS = 10_000;
/** An App that has sent and logged nothing for this long is taken to have drawn what it has. */
export const QUIET = { ms: 250, longestMs: 5000 };

export type ShowingParts = Omit<AppParts, 'servers'>;

/** One App in one state. */
export interface Scene extends AppFields {
  server: Server;
  tool: JsonObject;
  /** JSON text. */
  arguments: string;
  /** Unless a result is given, or the arguments are still streaming. */
  answered?: AnsweredRun;
  patienceMs?: number;
}

/** Says why a tool's App cannot be shown, before the tool is called or Electron is started. */
export async function appOf(server: Server, tool: JsonObject, mode: AppFields['mode'] = 'inline'): Promise<string> {
  const { as } = server.client;
  const rules = as && HOSTS[as].apps;
  if (as && !rules) throw new Fault('configuration', `${HOST_LABELS[as]} shows no Apps.`);
  if (as && !rules?.displayModes.includes(mode))
    throw new Fault('configuration', `${HOST_LABELS[as]} has no display mode "${mode}".`);
  if (server.withheld.includes('apps'))
    throw new Fault('configuration', 'Apps are switched off.', { hint: 'Switch MCP Apps on in Settings.' });
  const uri = server.appUriOf(tool);
  if (uri === undefined)
    throw new Fault('configuration', `${tool.name} has no App: there is no _meta.ui.resourceUri in its definition.`);
  await readAppDocument(server, uri, undefined);
  return uri;
}

function feedOf({ arguments: input, result, streaming, answered }: Scene): Feed {
  if (streaming) return { partial: input };
  return { input, result: resultIn(answered?.reply.message ?? { result: { content: [], ...result } }) };
}

/** Returns the App's frame, once it has initialized or failed. */
export function showScene(player: Player, parts: ShowingParts, uri: string, scene: Scene) {
  const { server, tool, answered, theme = 'light', mode = 'inline', locale, patienceMs = PATIENCE_MS } = scene;
  const { as } = server.client;
  const inline = { width: (as && HOSTS[as].apps?.inlineWidth) ?? USUAL_WIDTH, height: undefined };
  const usual = { inline, fullscreen: VIEWPORTS.Desktop, pip: CORNER }[mode];
  const { width = usual.width, height = usual.height, isPhone } = frameOf(scene.size);
  const apps = new Apps({ ...parts, servers: { get: () => server, find: () => server } });
  return player.show(apps, server.secrets, {
    ...{ theme, width, height, isPhone, patienceMs },
    source: { serverId: server.entry.id, uri, runId: answered?.run.id },
    tool: stringifyJson(tool),
    feed: feedOf(scene),
    displayMode: mode,
    // Not this machine's, so that a picture is the same on the next.
    locale: locale ?? 'en-US',
  });
}

const LEADS: Partial<Record<ConsoleLine['kind'], string>> = {
  exception: 'The App threw',
  'failed-load': 'A load of the App failed',
  violation: "The App's policy blocked something",
};

/** What fails a test or a screenshot, in words, the cause first. */
export function faultsIn({ lines, failure }: PlayerReport): string[] {
  const faults = lines.filter(isFault).map((line) => `${LEADS[line.kind]}: ${withPlace(line)}`);
  const devOrigin = lines.find((line) => line.devOrigin)?.devOrigin;
  if (devOrigin)
    faults.push(`The App points at a dev server, ${devOrigin}. Serve the built App, or allow that in the window.`);
  const ended = failure && [failure.message, faults.length === 0 && failure.hint].filter(Boolean).join(' ');
  return [...new Set(faults), ...(ended ? [ended] : [])];
}
