import type { McpUiHostCapabilities, McpUiHostContext, McpUiStyles } from '@modelcontextprotocol/ext-apps/app-bridge';
import { VIEW_STATE_BYTES } from '#shared/apps/app.ts';
import { DISPLAY_MODES, type Surroundings } from '#shared/apps/viewports.ts';
import type { AppRules } from '#shared/hosts.ts';

type Theme = Surroundings['theme'];

export const FIRST_HEIGHT = 300;
const TALLEST_INLINE = 2000;
const SHORTEST_FRAME = 40;
/** An App that asks this many times in a row to grow by the same amount is measuring its own frame. */
const EQUAL_STEPS = 6;

const TONES = { info: 'var(--accent)', danger: 'var(--error)', success: 'var(--ok)', warning: 'var(--warning)' };
const tints = Object.entries(TONES).map(([name, colour]) => [
  name,
  `color-mix(in srgb, ${colour} 12%, var(--surface))`,
]);
const LINES = { primary: 'var(--border-strong)', secondary: 'var(--border)', inverse: 'var(--text)', ...TONES };
const COLOURS = {
  background: {
    primary: 'var(--surface)',
    secondary: 'var(--surface-sunken)',
    tertiary: 'var(--border)',
    inverse: 'var(--text)',
    ghost: 'transparent',
    disabled: 'var(--surface-sunken)',
    ...Object.fromEntries(tints),
  },
  text: {
    primary: 'var(--text)',
    secondary: 'var(--text-soft)',
    tertiary: 'var(--text-soft)',
    inverse: 'var(--surface)',
    ghost: 'var(--text-soft)',
    disabled: 'var(--border-strong)',
    ...TONES,
  },
  border: { ...LINES, tertiary: 'var(--border)', ghost: 'transparent', disabled: 'var(--border)' },
  ring: { ...LINES, primary: 'var(--accent)' },
};
const TYPE_SIZES = {
  text: { xs: 11, sm: 12, md: 14, lg: 16 },
  heading: { xs: 12, sm: 14, md: 16, lg: 18, xl: 22, '2xl': 26, '3xl': 32 },
};

const named = (prefix: string, values: object, write = (value: unknown) => String(value), suffix = '') =>
  Object.entries(values).map(([name, value]) => [`--${prefix}-${name}${suffix}`, write(value)]);

/** The workbench's own look, as the variables that the specification names. */
function readStyles(theme: Theme): McpUiStyles {
  const probe = document.body.appendChild(document.createElement('i'));
  const resolved = (colour: unknown) => {
    probe.style.cssText = `color-scheme: ${theme}; color: ${colour}`;
    return getComputedStyle(probe).color;
  };
  const page = getComputedStyle(document.body);
  const pixels = (size: unknown) => `${size}px`;
  const variables = [
    ...Object.entries(COLOURS).flatMap(([group, colours]) => named(`color-${group}`, colours, resolved)),
    ...Object.entries(TYPE_SIZES).flatMap(([group, sizes]) => [
      ...named(`font-${group}`, sizes, pixels, '-size'),
      ...named(`font-${group}`, sizes, () => (group === 'text' ? '1.45' : '1.25'), '-line-height'),
    ]),
    ...named('font', { sans: page.fontFamily, mono: page.getPropertyValue('--mono') }),
    ...named('font-weight', { normal: 400, medium: 500, semibold: 600, bold: 700 }),
    ...named('border-radius', { xs: 2, sm: 4, md: 6, lg: 8, xl: 12, full: 9999 }, pixels),
    ...named('border-width', { regular: 1 }, pixels),
    ...named(
      'shadow',
      { hairline: '0 0 0 1px', sm: '0 1px 3px', md: '0 4px 10px', lg: '0 12px 32px' },
      (shape) => `${shape} #0002`,
    ),
  ];
  probe.remove();
  return Object.fromEntries(variables);
}

const stylesByTheme: Partial<Record<Theme, McpUiStyles>> = {};

/** What an App may do: all that the workbench can, or what the host that it stands in for allows. */
export type Allowed = Required<Pick<AppRules, 'displayModes' | 'inlineWidth' | 'tallestInline' | 'lacks'>> & {
  readsOpenAi: boolean;
};

export const allowedBy = (rules?: AppRules): Allowed => ({
  displayModes: rules?.displayModes ?? DISPLAY_MODES,
  inlineWidth: rules?.inlineWidth ?? Infinity,
  tallestInline: rules?.tallestInline ?? TALLEST_INLINE,
  lacks: rules?.lacks ?? [],
  readsOpenAi: !rules || rules.hasOpenAi === true,
});

export function hostContext(surroundings: Surroundings, allowed: Allowed): McpUiHostContext {
  const { theme, displayMode, height, locale, timeZone, isPhone = false } = surroundings;
  const width = surroundings.isFitted ? Math.min(surroundings.width, allowed.inlineWidth) : surroundings.width;
  stylesByTheme[theme] ??= readStyles(theme);
  return {
    theme,
    styles: { variables: stylesByTheme[theme] },
    displayMode,
    availableDisplayModes: allowed.displayModes,
    containerDimensions: height === undefined ? { width, maxHeight: allowed.tallestInline } : { width, height },
    locale: locale || navigator.language,
    timeZone: timeZone || Intl.DateTimeFormat().resolvedOptions().timeZone,
    userAgent: 'mcp-workbench',
    platform: isPhone ? 'mobile' : 'desktop',
    deviceCapabilities: { touch: isPhone, hover: !isPhone },
    safeAreaInsets: { top: 0, right: 0, bottom: 0, left: 0 },
  };
}

const BLOCKS = { text: {}, image: {}, resource: {}, resourceLink: {} };

const OPTIONAL_CAPABILITIES = {
  message: BLOCKS,
  updateModelContext: { ...BLOCKS, structuredContent: {} },
  downloadFile: {},
  sampling: { tools: {} },
  viewState: { maxBytes: VIEW_STATE_BYTES },
};

export const hostCapabilities = ({ lacks, readsOpenAi }: Allowed, csp: object): McpUiHostCapabilities => ({
  ...(readsOpenAi && { experimental: { 'openai/modelContext': {} } }),
  openLinks: {},
  logging: {},
  serverTools: { listChanged: true },
  serverResources: { listChanged: true },
  sandbox: { csp, permissions: { clipboardWrite: {} } },
  ...Object.fromEntries(Object.entries(OPTIONAL_CAPABILITIES).filter(([name]) => !lacks.some((one) => one === name))),
});

/** Returns a function that takes each height that an App asks for, and passes on those that it should get. */
export function followHeight(
  frame: HTMLElement,
  tallest: number,
  resize: (height: number) => void,
  warn: (text: string) => void,
) {
  let last = { height: 0, step: 0, times: 0 };
  return (height: number): void => {
    const step = height - last.height;
    if (step === 0) return;
    const times = step === last.step && frame.clientHeight === last.height ? last.times + 1 : 0;
    if (times === EQUAL_STEPS)
      warn(
        'The App asks for a new height each time that it gets one, so it is left as it is. Look for 100vh with a margin.',
      );
    if (times < EQUAL_STEPS) resize(Math.max(SHORTEST_FRAME, Math.min(height, tallest)));
    last = { height, step, times };
  };
}
