// The part of a step that goes on in its tool's App.

import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { FrameLocator } from 'playwright-core';
import { needsControl, partOfText } from '#shared/apps/controls.ts';
import { Cancelled, Fault, messageOf } from '#shared/failure.ts';
import { formatDuration, truncate } from '#shared/format.ts';
import { HOST_LABELS } from '#shared/hosts.ts';
import { isReadOnly } from '#shared/items.ts';
import { type Json, type JsonObject, stringifyJson } from '#shared/json.ts';
import { type AppAction, describeAction, verbsOf } from '#shared/saved/app-actions.ts';
import type { SavedStep } from '#shared/saved/format.ts';
import type { PictureMismatch } from '#shared/saved/outcome.ts';
import { HOSTS } from '../hosts/hosts.ts';
import { describeShown, operate, reasonIn, shownText } from '../player/controls.ts';
import { comparePicture } from '../player/pictures.ts';
import type { Player } from '../player/player.ts';
import { appOf, faultsIn, QUIET, type Scene, showScene } from '../player/showing.ts';
import { deferred, unlessAborted } from '../waiting.ts';
import { hasPart } from './hearing.ts';
import type { StepContext } from './steps.ts';
import { expand } from './variables.ts';

const WAIT_MS = 5000;
const POLL_MS = 20;
/** What an App does by itself must not be taken for the effect of the next click. */
const QUIET_BEFORE_INPUT_MS = 50;

interface AppOutcome {
  failures: string[];
  pictures: PictureMismatch[];
  warnings: string[];
}

interface Call {
  name: string;
  arguments: Json;
  hasEnded?: boolean;
}

/** Plays the actions of one step. */
class Playing {
  readonly outcome: AppOutcome = { failures: [], pictures: [], warnings: [] };
  /** Since the last click or key, less those that an action has waited for. */
  calls: Call[] = [];
  private messagesBefore = 0;

  constructor(
    private readonly player: Player,
    private readonly context: StepContext,
    private readonly waitMs: number,
  ) {}

  async act(app: FrameLocator, action: AppAction): Promise<void> {
    const { player, waitMs: timeout } = this;
    const [verb = 'see'] = verbsOf(action);
    const given = action[verb] ?? '';
    if (needsControl(verb) || verb === 'press') {
      await player.ask('settle', QUIET_BEFORE_INPUT_MS, QUIET.ms * 4);
      this.messagesBefore = (await player.fit()).messages.length;
      this.calls = [];
      return verb === 'press' ? player.press(given) : operate(app, verb, action, timeout);
    }
    if (verb === 'picture') return this.compare(given, action.tolerance);
    if (verb === 'called') return this.called(given, action.arguments);
    if (verb === 'said') return this.said(given);
    // What is not drawn yet is not gone.
    if (verb === 'gone') await player.ask('settle', QUIET.ms, timeout);
    const state = verb === 'see' ? 'attached' : 'detached';
    await shownText(app, given)
      .first()
      .waitFor({ state, timeout })
      .catch(async () => {
        throw new Error(
          `It is ${verb === 'see' ? 'not' : 'still'} there after ${formatDuration(timeout)}. ${await describeShown(app)}`,
        );
      });
  }

  private async until(holds: () => Promise<boolean> | boolean): Promise<boolean> {
    for (const since = performance.now(); performance.now() - since < this.waitMs; await sleep(POLL_MS))
      if (await holds()) return true;
    return holds();
  }

  private async called(name: string, wanted: JsonObject = {}): Promise<void> {
    const find = () => this.calls.find((call) => call.name === name && hasPart(call.arguments, wanted));
    await this.until(() => find() !== undefined);
    const call = find();
    if (!call) {
      const made = this.calls.map((other) => `${other.name} ${truncate(stringifyJson(other.arguments), 200)}`);
      throw new Error(
        `It was not called within ${formatDuration(this.waitMs)}. The App called ${made.join(', ') || 'nothing'}.`,
      );
    }
    this.calls.splice(this.calls.indexOf(call), 1);
    // A long poll is not waited out. A person who is asked to approve the call is waited for.
    do await this.until(() => call.hasEnded === true);
    while (!call.hasEnded && this.context.services.isAttended);
  }

  private async said(text: string): Promise<void> {
    const sent = async () => (await this.player.ask('report')).messages.slice(this.messagesBefore);
    if (await this.until(async () => (await sent()).some((message) => partOfText(text).test(message)))) return;
    throw new Error(
      `The App said ${truncate((await sent()).map((message) => `"${message}"`).join(', '), 300) || 'nothing'}.`,
    );
  }

  private async compare(name: string, tolerance: number | undefined): Promise<void> {
    const { server, file, update } = this.context;
    const { as } = server.client;
    const picture = path.join(path.dirname(file), `${name.replace(/\.png$/i, '')}${as ? `.${as}` : ''}.png`);
    if (as && !update && !fs.existsSync(picture))
      return void this.outcome.warnings.push(
        `There is no ${path.basename(picture)} to compare with. --update takes it.`,
      );
    await this.player.ask('settle', QUIET.ms, QUIET.longestMs);
    const mismatch = comparePicture(picture, await this.player.picture(), tolerance);
    if (mismatch) this.outcome.pictures.push(mismatch);
  }
}

/** Stops at the first action that fails, or at the App's first fault. */
async function playApp(player: Player, uri: string, scene: Scene, context: StepContext, waitMs = WAIT_MS) {
  const { server, signal, by } = context;
  const actions = scene.app ?? [];
  const playing = new Playing(player, context, waitMs);
  const refused = deferred<string>();
  const script = {
    by: by === 'test command' ? ('app in a test command' as const) : ('app' as const),
    async around<Value>(tool: JsonObject, values: Json, perform: () => Promise<Value>): Promise<Value> {
      const call: Call = { name: String(tool.name), arguments: values };
      if (!isReadOnly(tool) && !actions.some(({ called }) => called === call.name)) {
        const reason = `The App called ${call.name}, which is not read-only. To let it, add {"called": "${call.name}"}.`;
        refused.resolve(reason);
        throw new Fault('configuration', reason);
      }
      server.mayHaveState ||= !isReadOnly(tool);
      playing.calls.push(call);
      return perform().finally(() => Object.assign(call, { hasEnded: true }));
    },
  };
  let isOver = false;
  async function play(app: FrameLocator): Promise<string | undefined> {
    for (const [index, action] of actions.entries()) {
      const reason = await playing.act(app, action).catch((error) => reasonIn(messageOf(error)));
      if (reason) return `App action ${index + 1}, ${describeAction(action)}: ${reason}`;
      if (isOver) return undefined;
    }
    // The last action, or the result, may yet make it throw.
    await player.ask('settle', QUIET.ms, QUIET.longestMs);
    return undefined;
  }
  try {
    const app = await unlessAborted(showScene(player, { ...context, script }, uri, scene), signal);
    const ending = Promise.race([refused.promise, player.ask('untilFault'), play(app)]);
    const failure = await unlessAborted(ending, signal);
    const report = await player.ask('report');
    const noted = report.lines.filter(({ kind, level }) => kind === 'host' && /warning|error/.test(level));
    const { outcome } = playing;
    outcome.failures.push(...faultsIn(report), ...(failure ? [failure] : []));
    if (outcome.failures.length === 0) outcome.warnings.push(...new Set(noted.map(({ text }) => text)));
    return server.secrets.hide(outcome);
  } catch (error) {
    throw error instanceof Fault || error instanceof Cancelled
      ? error
      : new Fault('workbench', `The App could not be played: ${messageOf(error)}`);
  } finally {
    isOver = true;
    await player.clear().catch(() => player.stop());
  }
}

export async function playStep(
  step: SavedStep,
  call: Pick<Scene, 'tool' | 'arguments' | 'answered'>,
  context: StepContext,
): Promise<AppOutcome> {
  const { server } = context;
  const { as } = server.client;
  const { theme, size, locale, mode = 'inline', streaming } = step;
  if (as && !HOSTS[as].apps?.displayModes.includes(mode)) {
    const lack = HOSTS[as].apps ? `has no display mode "${mode}"` : 'shows no Apps';
    return { failures: [], pictures: [], warnings: [`${HOST_LABELS[as]} ${lack}, so this App was not tested.`] };
  }
  const uri = await appOf(server, call.tool).catch((error) => (error instanceof Fault ? error : Promise.reject(error)));
  if (uri instanceof Fault)
    return { failures: [[uri.message, uri.failure.hint ?? ''].join(' ').trim()], pictures: [], warnings: [] };
  const [app, result] = [await expand(step.app, context), await expand(step.result, context)];
  // A variable alone keeps its type, and an id may be a number.
  const texts = app?.map(({ nth, tolerance, arguments: values, ...words }) => ({
    ...Object.fromEntries(Object.entries(words).map(([key, word]) => [key, String(word)])),
    ...{ nth, tolerance, arguments: values },
  }));
  const scene = { ...call, server, theme, size, locale, mode, streaming, result, app: texts };
  return playApp(await context.player(), uri, scene, context, step.expect?.waitMs);
}
