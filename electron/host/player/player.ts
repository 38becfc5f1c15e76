import { setTimeout as sleep } from 'node:timers/promises';
import type { FrameLocator, Page } from 'playwright-core';
import type { PlayerJob, PlayerPage, PlayerReport } from '#shared/apps/player.ts';
import type { Outcome } from '#shared/contract.ts';
import { Fault } from '#shared/failure.ts';
import type { Apps, ServedApp } from '../apps/apps.ts';
import { answerRequest, appHandlers } from '../apps/page-requests.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { HostServices } from '../services.ts';
import { type Link, link } from '../transports/local-link.ts';
import { settlesWithin } from '../waiting.ts';
import { startPlayerProcess } from './process.ts';

const STUCK_MS = 20_000;
const STILL = { pauseMs: 100, tries: 20 };

export interface PlayersHost {
  request(name: string, input: unknown): Promise<Outcome | undefined>;
  served(url: string): Promise<ServedApp | undefined> | undefined;
}

export interface PlayerFunctions {
  loaded(): Promise<void>;
  resize(width: number, height: number): void;
  /** A PNG, in base64. */
  capture(): Promise<string>;
  clearStorage(): Promise<void>;
}

interface Running {
  page: Page;
  main: Link<PlayerFunctions>;
  stop(): Promise<void>;
}

/** Shows one App at a time, unseen. Electron starts with the first. */
export class Player {
  private running?: Promise<Running>;
  private current?: { apps: Apps; secrets: Secrets };

  constructor(private readonly services: Pick<HostServices, 'electron'>) {}

  /** Starts Electron, so that it is ready by the time that the tool has answered. */
  warmUp(): void {
    this.started().catch(() => {});
  }

  async show(apps: Apps, secrets: Secrets, job: PlayerJob): Promise<FrameLocator> {
    const { page, main } = await this.started();
    this.current = { apps, secrets };
    await main.resize(job.width, job.height ?? job.width);
    await this.inTime(this.ask('show', job), job.patienceMs);
    return page.frameLocator('iframe');
  }

  async ask<Name extends keyof PlayerPage>(name: Name, ...args: Parameters<PlayerPage[Name]>) {
    const { page } = await this.started();
    const answer = await page.evaluate(`player.${name}(...${JSON.stringify(args)})`);
    return answer as Awaited<ReturnType<PlayerPage[Name]>>;
  }

  async press(key: string): Promise<void> {
    await (await this.started()).page.keyboard.press(key);
  }

  /** The window takes the frame's size, so that all of the App can be seen and clicked. */
  async fit(): Promise<PlayerReport> {
    const report = await this.ask('report');
    await (await this.started()).main.resize(report.width, report.height);
    return report;
  }

  /** Waits until two pictures in a row are the same, as when an animation has ended. */
  async picture(): Promise<Buffer> {
    const { main, page } = await this.started();
    // The caret blinks.
    const hiding = page
      .frames()[1]
      ?.addStyleTag({ content: '* { caret-color: transparent !important }' })
      .catch(() => {});
    await this.inTime(Promise.resolve(hiding));
    let earlier: string | undefined;
    for (let tries = 0; ; tries++) {
      await this.fit();
      await sleep(STILL.pauseMs);
      const picture = await this.inTime(main.capture());
      if (picture === earlier || tries === STILL.tries) return Buffer.from(picture, 'base64');
      earlier = picture;
    }
  }

  /** Takes the App away, with all that it has stored. */
  async clear(): Promise<void> {
    const { main, page } = await this.started();
    await this.inTime(this.ask('close'));
    await page.mouse.move(-1, -1);
    this.current?.apps.close();
    this.current = undefined;
    await main.clearStorage();
  }

  async stop(): Promise<void> {
    const running = await this.running?.catch(() => undefined);
    this.running = undefined;
    await running?.stop();
  }

  /** An App that spins must not hold a command for ever. */
  private async inTime<Value>(work: Promise<Value>, ownMs = 0): Promise<Value> {
    if (await settlesWithin(work, ownMs + STUCK_MS)) return work;
    throw new Fault('tool', 'The App, or the Electron that shows it, has stopped responding.');
  }

  private started(): Promise<Running> {
    this.running ??= this.start();
    return this.running;
  }

  private async start(): Promise<Running> {
    const command = await this.services.electron?.();
    if (!command) throw new Fault('workbench', 'No App can be shown from here.');
    const starting = startPlayerProcess(command);
    const [{ socket, token, transport, stop }, { chromium }] = await Promise.all([starting, import('playwright-core')]);
    const host: PlayersHost = {
      request: async (name, input) =>
        this.current && answerRequest(appHandlers(this.current.apps), name, input, this.current.secrets),
      served: (url) => this.current?.apps.served(url),
    };
    const main = link<PlayerFunctions>(socket, token, host);
    try {
      await this.inTime(main.loaded());
      const browser = await chromium.connectOverCDP(transport, { noDefaults: true, isLocal: true });
      const page = browser.contexts()[0]?.pages()[0] as Page;
      // An App's alert would otherwise wait for ever.
      page.on('dialog', (dialog) => dialog.dismiss().catch(() => {}));
      return {
        page,
        main,
        async stop() {
          await browser.close();
          await stop();
        },
      };
    } catch (error) {
      await stop();
      throw error;
    }
  }
}
