import { isObject, isString } from './json.ts';

export const ACCESS_LEVELS = ['all', 'registry', 'none'] as const;
export const DEFAULT_PROFILE = 'default';
export const OFFICIAL_REGISTRY = 'https://registry.modelcontextprotocol.io';

export const DISCOVERY_LABELS = {
  vscode: 'VS Code',
  copilot: 'Copilot CLI',
  'claude-desktop': 'Claude Desktop',
  'claude-code': 'Claude Code',
  'cursor-global': 'Cursor',
  windsurf: 'Windsurf',
  codex: 'Codex',
  gemini: 'Gemini CLI',
  opencode: 'OpenCode',
  cline: 'Cline',
  zed: 'Zed',
  kiro: 'Kiro',
  goose: 'Goose',
  antigravity: 'Antigravity',
  continue: 'Continue',
  inspector: 'MCP Inspector',
  mcporter: 'MCPorter',
};
export type DiscoveryKey = keyof typeof DISCOVERY_LABELS;

/** What a setting takes: in words, as a JSON Schema, and as a check. */
const takes = <Value>(usual: Value, expected: string, schema: object, accepts: (value: unknown) => boolean) => ({
  default: usual,
  expected,
  schema,
  accepts,
});

/** The first is the default. */
const oneOf = <const Option extends string>(options: readonly [Option, ...Option[]]) =>
  takes(options[0], `one of ${options.join(', ')}`, { enum: options }, (value) => options.includes(value as Option));

function numberFrom(minimum: number, usual: number) {
  const accepts = (value: unknown) => typeof value === 'number' && value >= minimum;
  return takes(usual, `a number from ${minimum}`, { type: 'number', minimum }, accepts);
}

const emptyOr = (pattern: RegExp, expected: string) =>
  takes('', expected, { type: 'string' }, (value) => value === '' || (isString(value) && pattern.test(value)));

const isBoolean = (value: unknown) => typeof value === 'boolean';
const isWebAddress = (value: unknown) => isString(value) && /^https?:\/\//.test(value) && URL.canParse(value);
const isPaths = (value: unknown) => Array.isArray(value) && value.every(isString);

const DISCOVERY_SCHEMA = {
  type: 'object',
  properties: Object.fromEntries(Object.keys(DISCOVERY_LABELS).map((key) => [key, { type: 'boolean' }])),
};

export const SETTINGS = {
  theme: { label: 'Theme', about: 'Light, dark, or as the system is.', ...oneOf(['system', 'light', 'dark']) },
  editor: {
    label: 'Editor',
    about:
      'The command that opens a file:line of a stack, such as "zed" or "kitty nvim +{line} {file}". Without one, the first usual editor on the PATH.',
    ...emptyOr(/\S/, 'a command'),
  },
  requestTimeoutSeconds: {
    label: 'Request timeout',
    about: 'Seconds without an answer or progress. 0 waits for ever.',
    ...numberFrom(0, 60),
  },
  trafficLimitMiB: {
    label: 'Stored traffic',
    about: 'MiB to keep. Past it, the oldest lines are removed.',
    ...numberFrom(1, 1024),
  },
  historyLimitMiB: {
    label: 'Stored history',
    about: 'MiB of runs and their answers to keep. Past it, the oldest runs are removed.',
    ...numberFrom(1, 2048),
  },
  chatStepLimit: {
    label: 'Chat step limit',
    about: 'How many times in a row a model may answer with tool calls before it is stopped.',
    ...numberFrom(1, 20),
  },
  appsEnabled: {
    label: 'MCP Apps',
    about: 'Show the Apps of servers. With this off, none runs, and servers that start are not offered them.',
    ...takes(true, 'true or false', { type: 'boolean' }, isBoolean),
  },
  access: {
    label: 'Access',
    about: "Which servers may run: all, those from the gallery, or none. The machine's policy applies as well.",
    ...oneOf(ACCESS_LEVELS),
  },
  autostart: {
    label: 'Autostart',
    about:
      'Which trusted servers start on opening, besides those in dev mode or marked for it: ones whose lists are missing or outdated, only missing, or none at all.',
    ...oneOf(['newAndOutdated', 'onlyNew', 'never']),
  },
  collisionBehavior: {
    label: 'Duplicate names',
    about: 'Leave out the later server of a name, or number it.',
    ...oneOf(['disable', 'suffix']),
  },
  discovery: {
    label: 'Discovery',
    about: "Show the servers in other hosts' files outside the open folder. None runs until you trust it.",
    ...takes<Partial<Record<DiscoveryKey, boolean>>>(
      { copilot: true },
      'an object of true or false by source',
      DISCOVERY_SCHEMA,
      (value) => isObject(value) && Object.values(value).every(isBoolean),
    ),
  },
  signInTimeoutSeconds: {
    label: 'Sign-in timeout',
    about: 'Seconds to wait for the browser to come back.',
    ...numberFrom(1, 300),
  },
  clientMetadataUrl: {
    label: 'Client metadata address',
    about: 'A client ID metadata document that you host. It is the client ID wherever a provider takes one.',
    ...emptyOr(/^https:\/\/[^\s/]+\/\S+$/, 'an https address with a path'),
  },
  proxy: {
    label: 'Proxy',
    about: "In place of HTTP_PROXY, HTTPS_PROXY and the system's. NO_PROXY still applies.",
    ...emptyOr(/^((https?|socks5):\/\/)?[^\s/@]+\/?$/, 'an address without a password, which belongs in HTTPS_PROXY'),
  },
  caFile: {
    label: 'Certificate authorities',
    about: "A PEM file of authorities to trust besides the system's.",
    ...emptyOr(/^([~/\\]|[a-z]:)/i, 'a whole path'),
  },
  galleryUrl: {
    label: 'Gallery address',
    about: 'An MCP registry. It is contacted only when you open the gallery.',
    ...takes(OFFICIAL_REGISTRY, 'an http or https address', { type: 'string', format: 'uri' }, isWebAddress),
  },
  providers: {
    label: 'Providers',
    about: 'Paths of modules that supply servers, one a line. They run with your permissions.',
    ...takes<string[]>([], 'an array of paths', { type: 'array', items: { type: 'string' } }, isPaths),
  },
};

export type Settings = { [Key in keyof typeof SETTINGS]: (typeof SETTINGS)[Key]['default'] };

export const SETTING_KEYS = Object.keys(SETTINGS) as (keyof Settings)[];

export const DEFAULT_SETTINGS = Object.fromEntries(SETTING_KEYS.map((key) => [key, SETTINGS[key].default])) as Settings;

export const isDiscoveryOn = ({ discovery }: Settings, key: DiscoveryKey) =>
  discovery[key] ?? DEFAULT_SETTINGS.discovery[key] ?? false;
