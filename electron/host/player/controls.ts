// Finding and using what an App shows, as a person would.

import type { FrameLocator, Locator } from 'playwright-core';
import { type ControlVerb, partOfText, ROLES, wholeName } from '#shared/apps/controls.ts';
import { truncate } from '#shared/format.ts';
import { didYouMean, nearestName } from '#shared/nearest-name.ts';
import type { AppAction } from '#shared/saved/app-actions.ts';

type Role = Parameters<FrameLocator['getByRole']>[0];

const NAMES_SHOWN = 12;
const TEXT_SHOWN = 300;

export const shownText = (app: FrameLocator, text: string) => app.getByText(partOfText(text)).filter({ visible: true });

export async function describeShown(app: FrameLocator): Promise<string> {
  const text = (await app.locator('body').innerText({ timeout: 1000 })).replace(/\s+/g, ' ').trim();
  return text ? `It shows: ${truncate(text, TEXT_SHOWN)}` : 'It shows no text.';
}

async function describeControls(app: FrameLocator, name: string, roles: readonly string[]): Promise<string> {
  const outline = await app.locator('body').ariaSnapshot({ timeout: 1000 });
  const named = [...outline.matchAll(/^ *- '?(\w+) "((?:[^"\\]|\\.)+)"/gm)];
  const names = [...new Set(named.flatMap(([, role = '', text = '']) => (roles.includes(role) ? text : [])))];
  const meant = didYouMean(nearestName(name, names));
  if (names.length === 0) return ` ${await describeShown(app)}`;
  return (
    meant ||
    ` There are: ${names
      .slice(0, NAMES_SHOWN)
      .map((each) => `"${truncate(each, 40)}"`)
      .join(', ')}.`
  );
}

/** By its accessible name. Only where no control has it, by a label or by its text. */
async function findControl(app: FrameLocator, verb: ControlVerb, action: AppAction, timeout: number): Promise<Locator> {
  const [given = '', roles] = [action[verb], action.role ? [action.role as Role] : ROLES[verb]];
  const name = wholeName(given);
  const withRole = (options: { name: string | RegExp; exact?: boolean }) =>
    roles.map((role) => app.getByRole(role, options)).reduce((all, one) => all.or(one));
  const isPointed = verb === 'click' || verb === 'hover';
  const others = action.role ? [] : [app.getByLabel(name), ...(isPointed ? [app.getByText(name)] : [])];
  const ways = [
    withRole({ name: given, exact: true }),
    withRole({ name }),
    ...others.map((way) => way.filter({ visible: true })),
  ];
  const any = ways.reduce((all, one) => all.or(one));
  await any
    .first()
    .waitFor({ state: 'attached', timeout })
    .catch(() => {});
  for (const way of ways) {
    const count = await way.count();
    if (count > 1 && !action.nth) throw new Error(`${count} things have that name. Say which with "nth" or "role".`);
    if (count > 0) return way.nth((action.nth ?? 1) - 1);
  }
  throw new Error(`Nothing has that name.${await describeControls(app, given, roles)}`);
}

/** A styled checkbox is often a hidden input, and it is the label that a person clicks. */
async function orItsLabel(app: FrameLocator, control: Locator, timeout: number): Promise<Locator> {
  if (!(await control.and(app.locator('input:is([type=checkbox], [type=radio])')).count())) return control;
  const id = await control.getAttribute('id', { timeout });
  const around = control.locator('xpath=ancestor::label');
  const label = (id ? around.or(app.locator(`label[for=${JSON.stringify(id)}]`)) : around).filter({ visible: true });
  const isOffered = (await label.count()) === 1 && (await label.locator('a, button').count()) === 0;
  return isOffered ? label : control;
}

/** Waits until the control is there, visible, enabled and not covered. */
export async function operate(app: FrameLocator, verb: ControlVerb, action: AppAction, timeout: number): Promise<void> {
  const found = await findControl(app, verb, action, timeout);
  const control = verb === 'fill' || verb === 'select' ? found : await orItsLabel(app, found, timeout);
  if (verb === 'fill') await control.fill(action.with ?? '', { timeout });
  else if (verb === 'select') await control.selectOption(action.option ?? '', { timeout });
  else await control[verb]({ timeout });
}

/** Playwright's message is a log. Its last telling line is the reason. */
export function reasonIn(message: string): string {
  const [first = '', ...log] = message.replace(/\p{Cc}\[\d+m/gu, '').split('\n');
  const reason = log.findLast((line) => /is not|intercepts|did not|outside of/.test(line))?.replace(/^[\s-]*/, '');
  if (reason) return `It cannot be used: ${truncate(reason.replace('intercepts pointer events', 'covers it'), 200)}.`;
  return /Timeout \d+ms/.test(first) ? 'It did not become usable in time.' : first.replace(/^\w+\.\w+: (Error: )?/, '');
}
