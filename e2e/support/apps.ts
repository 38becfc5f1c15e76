import { expect } from '@playwright/test';

export const appIn = (region) => region.frameLocator('iframe');

/** Runs a function in the puppet App of app-server.mjs, once that has initialized. */
export async function inPuppet(region, work, argument?) {
  const heading = appIn(region).locator('h1');
  await heading.evaluate(() => window.ready);
  const frame = await (await region.locator('iframe').elementHandle()).contentFrame();
  return frame.evaluate(work, argument);
}

export const askAs = (region, method: string, params = {}) =>
  inPuppet(region, (sent) => window.ask(...sent), [method, params]);

/** What the puppet has been told of its call. A frame that is being replaced counts as having heard nothing. */
export const expectHeard = (region, isWanted = (name: string) => name.startsWith('tool-')) =>
  expect.poll(async () =>
    (await inPuppet(region, () => window.heard).catch(() => [])).filter(([name]) => isWanted(name)),
  );

/** The puppet's host context, with every change that it has heard of. */
export const contextIn = (region) =>
  inPuppet(region, async () =>
    Object.assign(
      {},
      (await window.ready).hostContext,
      ...window.heard.filter(([name]) => name.startsWith('host')).map(([, change]) => change),
    ),
  ).catch(() => ({}));
