import { setTimeout as sleep } from 'node:timers/promises';
import { app as electron, type WebContents, type WebFrameMain, webFrameMain } from 'electron';
import type { FrameEvent } from '#shared/apps/app.ts';
import { truncate } from '#shared/format.ts';
import { settlesWithin } from '../host/waiting.ts';
import { appIdIn } from './app-scheme.ts';
import { AppTargets } from './app-targets.ts';

const PING_MS = 500;
const SILENCES_WHEN_HUNG = 4;

interface Framed {
  id: string;
  url: string;
  /** Once its document has begun to load. */
  pid?: number;
}

/** Keeps each App in its frame, and notices when it hangs or dies. */
export class AppFrames {
  readonly targets: AppTargets;
  /** By the frame's node, which neither navigation nor the App can change. */
  private readonly framed = new Map<number, Framed>();

  constructor(
    private readonly contents: WebContents,
    private readonly emit: (id: string, event: FrameEvent) => void,
  ) {
    this.targets = new AppTargets(contents, emit);
    contents.setWebRTCIPHandlingPolicy('disable_non_proxied_udp');
    contents.on('will-frame-navigate', (event) => {
      if (event.frame && event.frame.parent === contents.mainFrame && !this.mayNavigate(event.frame, event.url))
        event.preventDefault();
    });
    contents.on('did-frame-navigate', (_, url, __, ___, ____, processId, routingId) =>
      this.navigated(webFrameMain.fromId(processId, routingId), url),
    );
    contents.on('did-fail-load', (_, __, ___, ____, _____, processId, routingId) =>
      this.navigated(webFrameMain.fromId(processId, routingId), ''),
    );
  }

  /** Ends the process of an App that will not stop by itself. Other frames of the same App end with it. */
  end(id: string): void {
    const { pid } = this.find(id) ?? {};
    const isRenderer = electron.getAppMetrics().some((metric) => metric.pid === pid && metric.type === 'Tab');
    if (pid && isRenderer && pid !== this.contents.mainFrame.osProcessId) process.kill(pid, 'SIGKILL');
  }

  private find(id: string): Framed | undefined {
    return [...this.framed.values()].find((app) => app.id === id);
  }

  /** A frame loads its App, may load it again, and goes nowhere else. */
  private mayNavigate({ frameTreeNodeId }: WebFrameMain, url: string): boolean {
    const app = this.framed.get(frameTreeNodeId);
    const id = appIdIn(url);
    if (!app && id) this.framed.set(frameTreeNodeId, { id, url });
    const text = `The App was kept from navigating to ${truncate(url.replace(/\?.*/s, ''), 300)}.`;
    if (app && app.url !== url.split('#')[0]) this.targets.say(app.id, { kind: 'host', level: 'warning', text });
    return app ? app.url === url.split('#')[0] : id !== undefined;
  }

  private navigated(frame: WebFrameMain | undefined, url: string): void {
    const app = frame && this.framed.get(frame.frameTreeNodeId);
    if (!frame || !app) return;
    if (!url.startsWith(app.url)) this.emit(app.id, { type: 'left' });
    else if (!app.pid) void this.watch(frame, Object.assign(app, { pid: frame.osProcessId }));
  }

  private async watch(frame: WebFrameMain, app: Framed): Promise<void> {
    const { frameTreeNodeId } = frame;
    let ping: Promise<unknown> | undefined;
    let silences = 0;
    while (!frame.isDestroyed()) {
      const wasHung = silences >= SILENCES_WHEN_HUNG;
      ping ??= frame.executeJavaScript('0');
      const [hasAnswered] = await Promise.all([settlesWithin(ping, PING_MS), sleep(PING_MS)]);
      if (hasAnswered) ping = undefined;
      silences = hasAnswered ? 0 : silences + 1;
      if (silences === SILENCES_WHEN_HUNG || (wasHung && hasAnswered))
        this.emit(app.id, { type: hasAnswered ? 'responsive' : 'hung' });
    }
    // The page ignores this for a frame that it removed itself.
    if (!this.contents.isDestroyed()) this.emit(app.id, { type: 'crashed' });
    await sleep(PING_MS);
    this.framed.delete(frameTreeNodeId);
    this.targets.forget(app.id);
  }
}
