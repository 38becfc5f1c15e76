import { truncate } from '../format.ts';
import type { AppRules } from '../hosts.ts';
import { asObject, type Json, type JsonObject, own, stringifyJson } from '../json.ts';
import { isLoopback } from '../links.ts';
import type { ConsoleLine } from './console.ts';
import { devOriginOf } from './dev-server.ts';

export const CSP_FIELDS = ['connectDomains', 'resourceDomains', 'frameDomains', 'baseUriDomains'] as const;
type Field = (typeof CSP_FIELDS)[number];
export type AppCsp = Record<Field, string[]>;

const MOST_ENTRIES = 100;
/** One origin, perhaps with a wildcard and a path. Nothing in it can end a source or a directive. */
const SOURCE = /^((?:https?|wss?):\/\/)?((?:\*\.)?[a-z\d-]+(?:\.[a-z\d-]+)*)(:(?:\d{1,5}|\*))?(\/[\w./@~%-]*)?$/i;

/** Each directive, with what it always allows and the field that adds to it. */
const DIRECTIVES: Record<string, [always: string[], field: Field]> = {
  'script-src': [["'unsafe-inline'", "'report-sample'"], 'resourceDomains'],
  'style-src': [["'unsafe-inline'"], 'resourceDomains'],
  'img-src': [['data:'], 'resourceDomains'],
  'media-src': [['data:'], 'resourceDomains'],
  'font-src': [[], 'resourceDomains'],
  'worker-src': [[], 'resourceDomains'],
  'connect-src': [[], 'connectDomains'],
  'frame-src': [[], 'frameDomains'],
  'base-uri': [[], 'baseUriDomains'],
};

type Liberty = NonNullable<AppRules['blocks']>[number];

/** What reaches no address, and so is allowed as in ext-apps' reference host, unless another host's rules block it. */
const LIBERTIES: Record<Liberty, { label: string; sources: Record<string, string> }> = {
  eval: { label: 'eval or new Function', sources: { 'script-src': "'unsafe-eval'" } },
  wasm: { label: 'WebAssembly', sources: { 'script-src': "'wasm-unsafe-eval'" } },
  'blob-worker': {
    label: 'a worker or script from blob: or data:',
    sources: { 'script-src': 'blob: data:', 'worker-src': 'blob:' },
  },
  'blob-image': {
    label: 'an image, medium, font or style from blob: or data:',
    sources: { 'img-src': 'blob:', 'media-src': 'blob:', 'font-src': 'blob: data:', 'style-src': 'blob: data:' },
  },
};

/** Blocks nothing. It reports each use of a liberty, with the start of any code. */
export const STRICT_POLICY = [
  "script-src * 'unsafe-inline' 'report-sample'",
  "style-src * 'unsafe-inline'",
  'img-src * data:',
  'media-src * data:',
  'font-src *',
].join('; ');

/** Takes the entries of `_meta.ui.csp` that are origins, and says why it left the others. */
export function readCsp(declared: Json | undefined): { csp: AppCsp; problems: string[] } {
  const problems: string[] = [];
  const read = (field: Field): string[] => {
    const entries = asObject(declared)[field] ?? [];
    if (!Array.isArray(entries) || entries.length > MOST_ENTRIES) {
      problems.push(`_meta.ui.csp.${field} is ignored: it must be an array of at most ${MOST_ENTRIES} origins.`);
      return [];
    }
    return entries.flatMap((entry) => {
      const [whole, scheme, host = '', port] =
        (typeof entry === 'string' && entry.length <= 300 && SOURCE.exec(entry)) || [];
      if (whole && !scheme && (isLoopback(host) || (port && port !== ':443')))
        problems.push(
          `"${whole}" in _meta.ui.csp.${field} has no scheme, so it allows only https://${whole}. For plain HTTP, write "http://${whole}".`,
        );
      if (whole) return scheme ? whole : `https://${whole}`;
      problems.push(
        `${truncate(stringifyJson(entry), 200)} in _meta.ui.csp.${field} is ignored: it is not an origin such as https://example.com.`,
      );
      return [];
    });
  };
  return { csp: Object.fromEntries(CSP_FIELDS.map((field) => [field, read(field)])) as AppCsp, problems };
}

export function policyOf(csp: AppCsp, blocks: Liberty[] = [], devOrigins: string[] = []): string {
  // 'unsafe-eval' would allow WebAssembly too.
  const withheld: string[] = blocks.includes('wasm') ? [...blocks, 'eval'] : blocks;
  const liberties = Object.entries(LIBERTIES).filter(([name]) => !withheld.includes(name));
  const allowed = {
    connectDomains: devOrigins.flatMap((origin) => [origin, origin.replace('http', 'ws')]),
    resourceDomains: devOrigins,
    baseUriDomains: devOrigins,
    frameDomains: [],
  };
  const directives = Object.entries(DIRECTIVES).map(([name, [always, field]]) => {
    const free = liberties.flatMap(([, { sources }]) => sources[name] ?? []);
    return `${name} ${[...always, ...free, ...csp[field], ...allowed[field]].join(' ') || "'none'"}`;
  });
  return ["default-src 'none'", ...directives, "form-action 'none'"].join('; ');
}

/** zod asks whether it may compile by making an empty function. It compiles if so, and does without if not. */
const OPTIONAL_EVAL = /^\(?function anonymous\((shape,|\s*\) \{\s*\})/;

function libertyOf(directive: string, blocked: string): Liberty | undefined {
  if (blocked === 'eval') return 'eval';
  if (blocked === 'wasm-eval') return 'wasm';
  if (!/^(blob|data)\b/.test(blocked)) return undefined;
  return (['blob-worker', 'blob-image'] as const).find((name) =>
    own(LIBERTIES[name].sources, directive)?.includes(blocked.slice(0, 4)),
  );
}

/** What a policy's report means to the App's author: what was blocked, and the entry that would allow it. */
export function lineOfReport(report: JsonObject): ConsoleLine | undefined {
  const [directive, blocked] = [String(report['effective-directive']), String(report['blocked-uri'])];
  const general = directive.replace(/-(elem|attr)$/, '');
  if (blocked === 'eval' && OPTIONAL_EVAL.test(String(report['script-sample']))) return undefined;
  const liberty = libertyOf(general, blocked);
  const label = liberty && LIBERTIES[liberty].label;
  if (report.disposition === 'report')
    return label
      ? { kind: 'note', level: 'info', text: `The App uses ${label}, which stricter hosts block.` }
      : undefined;
  const field = own(DIRECTIVES, general)?.[1];
  const origin = /^(https?|wss?):\/\/[^/?#]+/.exec(blocked)?.[0];
  const advice = () => {
    if (field && origin) return `To allow it, add to _meta.ui.csp: "${field}": ["${origin}"]`;
    if (blocked.startsWith('mcp-app'))
      return 'An App is one document: inline the file, or load it from a declared origin.';
    return `${label ? "That is this host's rule. " : ''}No entry in _meta.ui.csp allows this.`;
  };
  const isOfDevServer = general === 'script-src' || general === 'base-uri' || blocked.startsWith('ws');
  return {
    kind: 'violation',
    level: 'error',
    text: `${directive} blocked ${label ?? (truncate(blocked.replace(/\?.*/s, ''), 300) || 'a request')}. ${advice()}`,
    devOrigin: isOfDevServer ? devOriginOf(blocked) : undefined,
  };
}
