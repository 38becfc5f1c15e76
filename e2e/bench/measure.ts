import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import type { Locator, Page } from '@playwright/test';

export const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** A condition that is checked in the page at each frame. It must not force a layout, or use anything outside itself. */
export const when = (condition, ...given) => `() => (${condition})(...${JSON.stringify(given)})`;

/** Runs in the page. Resolves, with the time, once a frame in which the condition holds has been painted. */
async function paintedIn(holds) {
  do await new Promise(requestAnimationFrame);
  while (!holds());
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(0);
  });
  return performance.now();
}

/** Runs in the page, from before the input until it has had no long task for a while. */
async function watch(painted, holds, quietMs) {
  const tasks = [];
  const observer = new PerformanceObserver((list) => tasks.push(...list.getEntries()));
  observer.observe({ type: 'longtask' });
  const { timeStamp: start } = await new Promise((resolve) => {
    for (const type of ['mouseup', 'keydown']) addEventListener(type, resolve, { once: true, capture: true });
  });
  const shown = await painted(holds);
  const busyUntil = () => Math.max(shown, ...tasks.map(({ startTime, duration }) => startTime + duration));
  while (performance.now() < busyUntil() + quietMs) {
    await new Promise((resolve) => setTimeout(resolve, 50));
    tasks.push(...observer.takeRecords());
  }
  observer.disconnect();
  return {
    ms: shown - start,
    settledMs: busyUntil() - start,
    stall: Math.max(0, ...tasks.map(({ duration }) => duration)),
  };
}

export const painted = (page: Page, condition: string) => page.evaluate(`(${paintedIn})(${condition})`);

/** From a real click, or a real press of a key, until the condition is painted. */
export async function measure(page: Page, input: Locator | string, condition: string, quietMs = 300) {
  const box = typeof input === 'string' ? undefined : await input.hover().then(() => input.boundingBox());
  await page.evaluate(() => new Promise((resolve) => requestIdleCallback(resolve, { timeout: 2000 })));
  await page.evaluate(`void (window.measured = (${watch})(${paintedIn}, ${condition}, ${quietMs}))`);
  await (box ? page.mouse.click(box.x + box.width / 2, box.y + box.height / 2) : page.keyboard.press(String(input)));
  return page.evaluate('window.measured');
}

export async function timed(work) {
  const start = performance.now();
  await work();
  return { ms: performance.now() - start };
}

/** The processes under these, with their command lines. */
export function processTree(roots: number[]) {
  const all = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .trim()
    .split('\n')
    .map((line) => /(\d+)\s+(\d+) (.*)/.exec(line))
    .map((found) => ({ pid: Number(found?.[1]), parent: Number(found?.[2]), command: found?.[3] ?? '' }));
  const tree = all.filter(({ pid }) => roots.includes(pid));
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  return tree;
}

/** Proportional set size in MiB, without the server's. Linux only. */
export const memoryOf = (roots: number[]) =>
  processTree(roots)
    .filter(({ command }) => !/^\S+ \S*load-server\.mjs/.test(command))
    .reduce(
      (sum, { pid }) =>
        sum + Number(/^Pss:\s+(\d+)/m.exec(fs.readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1] ?? 0) / 1024,
      0,
    );
