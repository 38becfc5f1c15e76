import type { Problem } from './failure.ts';
import { formatCount } from './format.ts';
import type { HostName } from './hosts.ts';
import type { CatalogKind } from './mcp.ts';

const AS_THE_HOST_SAYS = 'The Hosts view, and `list tools --as HOST`, show what its model gets.';

/** Each rule, with its level, and who is hurt and the fix. A finding on a host brings a fix of its own. */
export const RULES = {
  'invalid-item': ['error', 'The official clients refuse the whole list over one such item. Correct that field.'],
  'invalid-result': ['error', 'The official clients refuse the whole answer over it. Correct that field.'],
  'invalid-message': [
    'error',
    'The official clients drop it, and wait in vain. Send valid JSON with "jsonrpc": "2.0", the id, and "result" or "error".',
  ],
  'duplicate-item': ['error', 'A client can reach only one of them. Give each a name, or a URI, of its own.'],
  'invalid-schema': ['error', 'Whatever checks against it, in a host or a model API, refuses it. Correct the schema.'],
  'invalid-uri': ['error', 'A client cannot read it. Use a whole URI with a scheme, and RFC 6570 for its variables.'],
  'unanswered-capability': ['error', 'Hosts ask, and get an error. Answer that request, or do not declare it.'],
  'undeclared-capability': ['error', 'Hosts never ask for the list. Declare it in the capabilities.'],
  'junk-output': ['error', 'It can break the message beside it, and so the connection. Write logs to stderr.'],
  'id-type': ['error', 'A client cannot tell which request it answers. Answer with the id exactly as it came.'],
  'unexpected-response': ['error', 'Clients report it as an error. Answer each request once, and no notification.'],
  'message-too-large': ['error', 'No client takes it. Page the data, or return a link to a resource.'],
  'invalid-skill': ['error', 'Hosts refuse the skill. Correct its entry.'],
  'skill-mismatch': ['error', 'Hosts refuse the skill. Make its entry from the very bytes that are served.'],
  'skill-unlisted-file': ['error', 'Hosts refuse the file. List each file of the skill in "resources".'],
  'skill-capability': ['error', 'Hosts may never ask for the skills. Declare "resources", and the extension as {}.'],
  'skill-get': ['error', 'A host cannot load a skill by its URI. Answer with the entry that the list has.'],
  'skill-directory': ['error', "A host cannot browse the skill. Give a folder's children, or leave out directoryRead."],
  'lost-tool': ['error', AS_THE_HOST_SAYS],
  directory: ['error', 'The submission is rejected over it.'],
  'cursor-loop': ['warning', 'A client that reads every page never ends. Leave nextCursor out of the last page.'],
  'unclaimed-error': [
    'warning',
    'A request that it was meant for waits in vain. Give an error the id of its request, and answer no notification.',
  ],
  'templates-unanswered': ['warning', 'Hosts ask for them, and get an error. Answer with an empty list.'],
  'changed-tool': ['warning', AS_THE_HOST_SAYS],
  'changed-server': ['warning', AS_THE_HOST_SAYS],
  'tool-name': ['warning', AS_THE_HOST_SAYS],
  'property-name': ['warning', AS_THE_HOST_SAYS],
  'root-union': ['warning', AS_THE_HOST_SAYS],
  'array-without-items': ['warning', AS_THE_HOST_SAYS],
  'too-many-tools': ['warning', AS_THE_HOST_SAYS],
  'unknown-required': [
    'warning',
    'A model must send it, and is not told what it is. Add it to "properties", or take it out of "required".',
  ],
  'remote-reference': ['warning', 'No host fetches it, so a model is not told what to send. Put it into "$defs".'],
  'foreign-pattern': [
    'warning',
    'Clients in JavaScript cannot check arguments against this schema. Keep to the syntax of ECMA-262.',
  ],
  'missing-description': ['warning', 'A model has only the name to choose by. Say what it does, and when to use it.'],
  'missing-mime-type': ['warning', 'A host cannot tell its user what this is before reading it. Add "mimeType".'],
  'hidden-characters': ['warning', 'A model may read them, and the user cannot. Remove them.'],
  'skill-limit': ['warning', 'A host may refuse the skill. Split it, or leave files out.'],
  'skill-name-shared': ['warning', 'Users and models must tell them apart by their URIs. Give each its own name.'],
  'skill-uri': [
    'warning',
    'Hosts may not take it for a skill. Use skill://NAME/SKILL.md, with any folders before NAME.',
  ],
  'skill-reserved-key': [
    'warning',
    'It may clash with a later standard. Give it a prefix of your own, as com.example/.',
  ],
  'skill-resource': [
    'warning',
    'A host that knows only resources shows it wrongly. Serve it as text/markdown, named and described by its frontmatter.',
  ],
  'app-resource': [
    'warning',
    'Users get no App. Serve HTML at that ui:// URI, with the type text/html;profile=mcp-app.',
  ],
  'app-metadata': [
    'warning',
    'Hosts ignore it, so the App lacks what it asks for. A tool has resourceUri and visibility, and its resource csp and permissions.',
  ],
  'app-on-host': ['warning', 'Choose that host above the App to see what its users get.'],
  'tool-name-style': ['info', 'Name a tool verb_noun, as in list_invoices.'],
  'prompt-name-style': ['info', 'Name a prompt in camelCase, as in reviewCode.'],
  'parameter-name-style': ['info', 'Name a parameter in descriptive camelCase, as in dueDate.'],
  'resource-name-style': ['info', 'Give a resource a name of its own in Title Case, as in Build Log.'],
  'silent-long-call': ['info', 'Send notifications/progress, which also keeps hosts from timing out.'],
  'unexplained-error': ['info', 'Say in a text block what went wrong, so that a model can correct itself.'],
  'large-max-tokens': ['info', "Ask for no more than is needed. It is the user's model that pays."],
} as const satisfies Record<string, [Problem['level'], string]>;

export type RuleCode = keyof typeof RULES;

/** The conventions of VS Code's guide. Nobody is hurt without them. */
export const isConvention = (code: string) => code.endsWith('-style');

export interface Finding extends Problem {
  host?: HostName;
  /** What that host does, as a code. */
  cause?: string;
  /** The keys of all the tools that it hits. */
  tools?: string[];
  /** In words, such as "tool add, /inputSchema/properties/a". */
  place: string;
  fix?: string;
  item?: { kind: CatalogKind; key: string };
}

/** A rule's problem, as a server's log takes it. */
export const problemOf = (code: RuleCode, message: string): Problem => ({ code, level: RULES[code][0], message });

/** A rule's finding, with the rule's own fix unless it is given one. */
export const findingOf = (code: RuleCode, message: string, about: Omit<Finding, keyof Problem>): Finding => ({
  ...problemOf(code, message),
  ...about,
  fix: about.fix ?? RULES[code][1],
});

/** A problem that was seen again and again says how often. */
export const withCount = ({ count, ...problem }: Problem & { count: number }): Problem => ({
  ...problem,
  message: problem.message + (count > 1 ? ` (${formatCount(count)} times)` : ''),
});

export interface TokenCosts {
  total: number;
  instructions: number;
  /** The hosts that do not send every tool in each request, in words. */
  deferredBy: string;
  /** The dearest first. */
  tools: { key: string; tokens: number }[];
}

export interface Report {
  findings: Finding[];
  /** How many more there are of each code than are listed. */
  more: Record<string, number>;
  switchedOff: string[];
  tokens: TokenCosts;
}

export interface Latency {
  key: string;
  /** Milliseconds, the oldest first. */
  durations: number[];
}
