import type { WebContents } from 'electron';
import type { Input } from '#shared/contract.ts';
import { settlesWithin } from '../host/waiting.ts';

const DRAWN = 'new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))';
const PATIENCE_MS = 1000;
const MOST_TRIES = 4;

/** An App is drawn by a process of its own, a little after its frame has moved. */
export async function takePicture(contents: WebContents, { id, rect }: Input<'apps.picture'>): Promise<string> {
  const app = contents.mainFrame.frames.find(({ url }) => url.includes(`/${id}`));
  const [x = 0, y = 0, width = 0, height = 0] = [rect.x, rect.y, rect.width, rect.height].map((length) =>
    Math.round(length * contents.getZoomFactor()),
  );
  let picture = '';
  for (let tries = 0, before: string | undefined; picture !== before && tries < MOST_TRIES; tries++) {
    before = picture;
    for (const frame of [contents.mainFrame, app])
      if (frame) await settlesWithin(frame.executeJavaScript(DRAWN), PATIENCE_MS);
    picture = (await contents.capturePage({ x, y, width, height })).toPNG().toString('base64');
  }
  return picture;
}
