// What of an App will not work in a host, as far as its tool, its resource and the text of its HTML tell.

import { appUriOf } from '#shared/apps/app.ts';
import { type Finding, findingOf } from '#shared/checks.ts';
import { truncate } from '#shared/format.ts';
import { type AppRules, describeBasis, HOST_LABELS, type HostName } from '#shared/hosts.ts';
import { asArray, asObject } from '#shared/json.ts';
import { type AppResource, documentOf, mentionsOpenAi, onlyForChatGpt, readAppResource } from '../apps/document.ts';
import { HOSTS } from '../hosts/hosts.ts';
import type { Server } from '../servers/server.ts';

export const APPS_READ = 20;

/** Each App, with a tool that has it. */
export async function appsOf(server: Server): Promise<Map<string, string>> {
  const keysByUri = new Map<string, string>();
  for (const [key, tool] of await server.catalog.tools.known()) {
    const uri = appUriOf(asObject(tool));
    if (uri !== undefined) keysByUri.set(uri, key);
  }
  return keysByUri;
}

export const aboutApp = (uri: string, key: string) =>
  ({ place: `App ${truncate(uri, 200)}`, item: { kind: 'tools', key } }) as const;

type Trouble = [cause: string, reason: string, fix: string];

/** Every bundle of ext-apps holds each method's name, so only a call with its arguments written out counts. */
const USES: Partial<Record<AppRules['lacks'][number], [what: string, call: RegExp, method?: string]>> = {
  message: ['messages to the chat', /\.sendMessage\(\s*\{\s*(role|content)\b/, 'ui/message'],
  updateModelContext: ['model context', /\.updateModelContext\(\s*\{/, 'ui/update-model-context'],
  downloadFile: ['downloads', /\.downloadFile\(\s*\{\s*contents\b/, 'ui/download-file'],
  sampling: ['sampling', /\.createSamplingMessage\(\s*\{/, 'sampling/createMessage'],
  viewState: ['view state', /\.setViewState\(\s*\{/, 'ui/set-view-state'],
};

/** Libraries probe with an empty function, or one that returns `this`, and do without. */
const CODE: Partial<Record<NonNullable<AppRules['blocks']>[number], [what: string, use: RegExp]>> = {
  eval: ['eval and new Function', /(?:\bnew Function|(?<![\w.$])eval)\((?!\s*(?:\)|["'`](?:return this;?)?["'`]\)))/],
  wasm: ['WebAssembly', /\bWebAssembly\.(instantiate|compile|Module)/],
  'blob-worker': [
    'workers from blob: or data:',
    /(\bnew Worker\(|workerSrc\s*=)\s*((window\.)?URL\.createObjectURL|(new URL\()?["'`]data:)/,
  ],
};

function troublesInHtml(html: string, { lacks, blocks = [], hasOpenAi }: AppRules): Trouble[] {
  const troubles: Trouble[] = [];
  const isByHand = !html.includes('getHostCapabilities');
  for (const ability of lacks) {
    const [what, call, method] = USES[ability] ?? [];
    const isUsed = call?.test(html) || (isByHand && method && new RegExp(`["'\`]${method}["'\`]`).test(html));
    const isGuarded = new RegExp(`ostCapabilities(\\(\\))?[^;{}]{0,40}\\.${ability}\\b(?!\\()`).test(html);
    if (isUsed && !isGuarded)
      troubles.push([
        ability,
        `it has no ${what}, which the App uses`,
        `Offer that only where the host's capabilities have "${ability}".`,
      ]);
  }
  for (const block of blocks) {
    const [what, use] = CODE[block] ?? [];
    if (use?.test(html))
      troubles.push([block, `its policy blocks ${what}, which the App's HTML has`, 'Make sure that it does without.']);
  }
  if (!hasOpenAi && mentionsOpenAi(html) && !html.includes('ui/initialize'))
    troubles.push([
      'window-openai',
      'it has no window.openai, and the HTML has no other bridge',
      'Use App of @modelcontextprotocol/ext-apps, which ChatGPT takes too.',
    ]);
  return troubles;
}

export function troublesOf(resource: AppResource, rules: AppRules): Trouble[] {
  const only = !rules.hasOpenAi && onlyForChatGpt(resource);
  if (only) return [['not-shown', `${only[0]}, so it shows no App`, only[1]]];
  const { csp, meta } = documentOf(resource);
  const troubles = troublesInHtml(resource.html, rules);
  const standard = documentOf({ ...resource, meta: { ui: resource.meta.ui } }).csp;
  if (!rules.hasOpenAi && Object.values(standard).flat().length < Object.values(csp).flat().length)
    troubles.push([
      'widget-csp',
      'it does not read "openai/widgetCSP", and so blocks origins that the App needs',
      'Declare them in _meta.ui.csp as well.',
    ]);
  // Frameworks declare a base URI whether or not they use one.
  for (const field of rules.ignores ?? [])
    if (csp[field].length > 0 && (field === 'frameDomains' || /<base\s/i.test(resource.html)))
      troubles.push([field, `it may ignore ${field}`, 'Offer a link in its place.']);
  const modes = asArray(meta.availableDisplayModes);
  if (modes.length > 0 && !rules.displayModes.some((mode) => modes.includes(mode)))
    troubles.push(['display-mode', "it has none of the App's display modes", 'Make the App work inline.']);
  const granted = ['clipboardWrite', ...(rules.grants ?? [])];
  const denied = Object.keys(asObject(meta.permissions)).filter((name) => !granted.includes(name));
  if (denied.length > 0)
    troubles.push([
      'permissions',
      `it does not give the permission ${truncate(denied.join(', '), 200)}`,
      'Make the App of use without it.',
    ]);
  return troubles;
}

/** A host without Apps gets the tools' text, as it should. An App that cannot be read is a finding of its own rule. */
export async function appFindings(host: HostName, server: Server): Promise<Finding[]> {
  const rules = HOSTS[host].apps;
  const findings: Finding[] = [];
  if (!rules) return findings;
  for (const [uri, key] of [...(await appsOf(server))].slice(0, APPS_READ)) {
    const resource = await readAppResource(server, uri).catch(() => undefined);
    for (const [cause, reason, fix] of resource ? troublesOf(resource, rules) : []) {
      const message = `${HOST_LABELS[host]}: ${reason} (${describeBasis(rules.basis)}).`;
      findings.push(findingOf('app-on-host', message, { host, cause, fix, ...aboutApp(uri, key) }));
    }
  }
  return findings;
}
