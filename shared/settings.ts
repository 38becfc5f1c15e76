import { isObject } from './json.ts';

export const THEMES = ['system', 'light', 'dark'] as const;
export const ACCESS_LEVELS = ['all', 'registry', 'none'] as const;
export const AUTOSTART_MODES = ['newAndOutdated', 'onlyNew', 'never'] as const;
export const COLLISION_BEHAVIORS = ['disable', 'suffix'] as const;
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

export interface Settings {
  theme: (typeof THEMES)[number];
  editor: string;
  requestTimeoutSeconds: number;
  trafficLimitMiB: number;
  historyLimitMiB: number;
  chatStepLimit: number;
  appsEnabled: boolean;
  access: (typeof ACCESS_LEVELS)[number];
  autostart: (typeof AUTOSTART_MODES)[number];
  collisionBehavior: (typeof COLLISION_BEHAVIORS)[number];
  discovery: Partial<Record<DiscoveryKey, boolean>>;
  signInTimeoutSeconds: number;
  clientMetadataUrl: string;
  proxy: string;
  caFile: string;
  galleryUrl: string;
  providers: string[];
}

interface SettingFacts<Value> {
  default: Value;
  label: string;
  about: string;
  /** What it takes, as a JSON Schema and in words. */
  schema: object;
  expected: string;
  accepts(value: unknown): boolean;
}

const oneOf = (options: readonly string[]) => ({
  schema: { enum: options },
  expected: `one of ${options.join(', ')}`,
  accepts: (value: unknown) => options.some((option) => option === value),
});

const atLeast = (minimum: number) => ({
  schema: { type: 'number', minimum },
  expected: `a number from ${minimum}`,
  accepts: (value: unknown) => typeof value === 'number' && value >= minimum,
});

const emptyOr = (pattern: RegExp, expected: string) => ({
  default: '',
  schema: { type: 'string' },
  expected,
  accepts: (value: unknown) => value === '' || (typeof value === 'string' && pattern.test(value)),
});

export const SETTINGS: { [Key in keyof Settings]: SettingFacts<Settings[Key]> } = {
  theme: { default: 'system', label: 'Theme', about: 'Light, dark, or as the system is.', ...oneOf(THEMES) },
  editor: {
    label: 'Editor',
    about:
      'The command that opens a file:line of a stack, such as "zed" or "kitty nvim +{line} {file}". Without one, the first usual editor on the PATH.',
    ...emptyOr(/\S/, 'a command'),
  },
  requestTimeoutSeconds: {
    default: 60,
    label: 'Request timeout',
    about: 'Seconds without an answer or progress. 0 waits for ever.',
    ...atLeast(0),
  },
  trafficLimitMiB: {
    default: 1024,
    label: 'Stored traffic',
    about: 'MiB to keep. Past it, the oldest lines are removed.',
    ...atLeast(1),
  },
  historyLimitMiB: {
    default: 2048,
    label: 'Stored history',
    about: 'MiB of runs and their answers to keep. Past it, the oldest runs are removed.',
    ...atLeast(1),
  },
  chatStepLimit: {
    default: 20,
    label: 'Chat step limit',
    about: 'How many times in a row a model may answer with tool calls before it is stopped.',
    ...atLeast(1),
  },
  appsEnabled: {
    default: true,
    label: 'MCP Apps',
    about: 'Show the Apps of servers. With this off, none runs, and servers that start are not offered them.',
    schema: { type: 'boolean' },
    expected: 'true or false',
    accepts: (value) => typeof value === 'boolean',
  },
  access: {
    default: 'all',
    label: 'Access',
    about: "Which servers may run: all, those from the gallery, or none. The machine's policy applies as well.",
    ...oneOf(ACCESS_LEVELS),
  },
  autostart: {
    default: 'newAndOutdated',
    label: 'Autostart',
    about:
      'Which trusted servers start on opening, besides those in dev mode or marked for it: ones whose lists are missing or outdated, only missing, or none at all.',
    ...oneOf(AUTOSTART_MODES),
  },
  collisionBehavior: {
    default: 'disable',
    label: 'Duplicate names',
    about: 'Leave out the later server of a name, or number it.',
    ...oneOf(COLLISION_BEHAVIORS),
  },
  discovery: {
    default: { copilot: true },
    label: 'Discovery',
    about: "Show the servers in other hosts' files outside the open folder. None runs until you trust it.",
    schema: {
      type: 'object',
      properties: Object.fromEntries(Object.keys(DISCOVERY_LABELS).map((key) => [key, { type: 'boolean' }])),
    },
    expected: 'an object of true or false by source',
    accepts: (value) => isObject(value) && Object.values(value).every((isOn) => typeof isOn === 'boolean'),
  },
  signInTimeoutSeconds: {
    default: 300,
    label: 'Sign-in timeout',
    about: 'Seconds to wait for the browser to come back.',
    ...atLeast(1),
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
    default: OFFICIAL_REGISTRY,
    label: 'Gallery address',
    about: 'An MCP registry. It is contacted only when you open the gallery.',
    schema: { type: 'string', format: 'uri' },
    expected: 'an http or https address',
    accepts: (value) => typeof value === 'string' && /^https?:\/\//.test(value) && URL.canParse(value),
  },
  providers: {
    default: [],
    label: 'Providers',
    about: 'Paths of modules that supply servers, one a line. They run with your permissions.',
    schema: { type: 'array', items: { type: 'string' } },
    expected: 'an array of paths',
    accepts: (value) => Array.isArray(value) && value.every((path) => typeof path === 'string'),
  },
};

export const SETTING_KEYS = Object.keys(SETTINGS) as (keyof Settings)[];

export const DEFAULT_SETTINGS = Object.fromEntries(
  SETTING_KEYS.map((key) => [key, SETTINGS[key].default]),
) as unknown as Settings;

export const isDiscoveryOn = ({ discovery }: Settings, key: DiscoveryKey) =>
  discovery[key] ?? DEFAULT_SETTINGS.discovery[key] ?? false;
