import { once } from 'node:events';
import type { AxeResults, RunOptions } from 'axe-core';
import type { WebContents } from 'electron';
import { truncate } from '#shared/format.ts';
import type { AppTargets } from './app-targets.ts';

/** Runs in DevTools. Electron's inspectElement sees no further than the App's iframe, which has another process. */
const selectBody = (targetId: string) => `(async () => {
  const { TargetManager } = (await import('./core/sdk/sdk.js')).TargetManager;
  for (let tries = 0; tries < 200; tries++) {
    await new Promise((resolve) => setTimeout(resolve, 100));
    let target;
    try { target = TargetManager.instance().targetById(${JSON.stringify(targetId)}); } catch {}
    if (target) return void target.runtimeAgent().invoke_evaluate({ expression: 'inspect(document.body)', includeCommandLineAPI: true });
  }
})()`;

export async function inspectApp(contents: WebContents, targets: AppTargets, id: string): Promise<void> {
  const { targetId } = targets.frameOf(id);
  const opening = contents.isDevToolsOpened() || once(contents, 'devtools-opened');
  contents.openDevTools({ mode: 'detach' });
  await opening;
  contents.devToolsWebContents?.focus();
  await contents.devToolsWebContents?.executeJavaScript(selectBody(targetId));
}

const MOST_ELEMENTS = 20;
const AXE_OPTIONS: RunOptions = {
  runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'],
  // The host names the frame, and gives the way past it.
  rules: { 'document-title': { enabled: false }, bypass: { enabled: false } },
  resultTypes: ['violations'],
  iframes: false,
  preload: false,
};

/** Axe takes a page with no background for white, which is wrong in the dark theme. */
const RUN_AXE = `(async () => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('@layer { :where(html) { background-color: Canvas } }');
  document.adoptedStyleSheets.unshift(sheet);
  try {
    return (await axe.run(${JSON.stringify(AXE_OPTIONS)})).violations;
  } finally {
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet);
  }
})()`;

/** Axe runs in a world of its own, where the App neither sees it nor gets in its way. The findings go to the console. */
export async function checkAccessibility(targets: AppTargets, id: string): Promise<void> {
  const { default: source } = await import('axe-core/axe.min.js?raw');
  const evaluate = await targets.worldIn(id);
  const result = await evaluate(`${source};\n${RUN_AXE}`);
  if (!Array.isArray(result.value)) throw new Error(`The App could not be checked. ${result.description ?? ''}`);
  const violations: AxeResults['violations'] = result.value;
  const kind = 'accessibility';
  for (const { id: rule, help, nodes } of violations) {
    const elements = nodes
      .slice(0, MOST_ELEMENTS)
      .map(
        ({ target, any, all, none }) => `  ${truncate(String(target), 200)}: ${[...any, ...all, ...none][0]?.message}`,
      );
    const more = nodes.length > MOST_ELEMENTS ? [`  and ${nodes.length - MOST_ELEMENTS} more`] : [];
    targets.say(id, { kind, level: 'warning', text: [`${help} (${rule})`, ...elements, ...more].join('\n') });
  }
  if (violations.length === 0)
    targets.say(id, { kind, level: 'info', text: 'Axe finds nothing against WCAG 2.2 AA in what the App shows now.' });
}
