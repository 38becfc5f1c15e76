import { truncate } from '../format.ts';
import { asObject, type Json, own, stringifyJson } from '../json.ts';

const FIELDS = ['connectDomains', 'resourceDomains', 'frameDomains', 'baseUriDomains'] as const;
type Field = (typeof FIELDS)[number];
export type AppCsp = Record<Field, string[]>;

const MOST_ENTRIES = 100;
/** One origin, perhaps with a wildcard and a path. Nothing in it can end a source or a directive. */
const SOURCE = /^((?:https?|wss?):\/\/)?((?:\*\.)?[a-z\d-]+(?:\.[a-z\d-]+)*)(:(?:\d{1,5}|\*))?(\/[\w./@~%-]*)?$/i;

/** Each directive, with what it always allows and the field that adds to it. */
const DIRECTIVES: Record<string, [always: string[], field: Field]> = {
  'script-src': [["'unsafe-inline'"], 'resourceDomains'],
  'style-src': [["'unsafe-inline'"], 'resourceDomains'],
  'img-src': [['data:'], 'resourceDomains'],
  'media-src': [['data:'], 'resourceDomains'],
  'font-src': [[], 'resourceDomains'],
  'connect-src': [[], 'connectDomains'],
  'frame-src': [[], 'frameDomains'],
  'base-uri': [[], 'baseUriDomains'],
};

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
      const [whole, scheme] = (typeof entry === 'string' && entry.length <= 300 && SOURCE.exec(entry)) || [];
      if (whole) return scheme ? whole : `https://${whole}`;
      problems.push(
        `${truncate(stringifyJson(entry), 200)} in _meta.ui.csp.${field} is ignored: it is not an origin such as https://example.com.`,
      );
      return [];
    });
  };
  return { csp: Object.fromEntries(FIELDS.map((field) => [field, read(field)])) as AppCsp, problems };
}

export function policyOf(csp: AppCsp): string {
  const directives = Object.entries(DIRECTIVES).map(
    ([name, [always, field]]) => `${name} ${[...always, ...csp[field]].join(' ') || "'none'"}`,
  );
  return ["default-src 'none'", ...directives, "form-action 'none'"].join('; ');
}

/** Each declared host, with its port if it has one. */
export const hostsOf = (csp: AppCsp) =>
  FIELDS.flatMap((field) => csp[field]).map((source) => {
    const [, , host = '', port = ''] = SOURCE.exec(source) ?? [];
    return port === ':*' ? host : host + port;
  });

/** Says what was blocked, and the entry that would allow it. */
export function describeViolation(directive: string, blocked: string): string {
  const field = own(DIRECTIVES, directive.replace(/-(elem|attr)$/, '').replace('worker', 'script'))?.[1];
  const origin = /^(https?|wss?):\/\/[^/?#]+/.exec(blocked)?.[0];
  const what = `${directive} blocked ${truncate(blocked, 300) || 'a request'}.`;
  if (field && origin) return `${what} To allow it, add to _meta.ui.csp: "${field}": ["${origin}"]`;
  if (blocked.startsWith('mcp-app'))
    return `${what} An App is one document: inline the file, or load it from a declared origin.`;
  return `${what} No entry in _meta.ui.csp allows this.${blocked === 'eval' ? ' Libraries such as zod try it once, and do without.' : ''}`;
}
