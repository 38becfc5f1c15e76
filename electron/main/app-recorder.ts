import fs from 'node:fs/promises';
import path from 'node:path';
import type { WebContents } from 'electron';
import { APP_SCHEME } from '#shared/apps/app.ts';
import type { Watched } from '#shared/apps/recording.ts';

const SCRIPT = path.join(__dirname, '../preload/recorder.cjs');

type Evaluate = (expression: string) => Promise<Watched>;

const recorders = new Map<string, Promise<Evaluate>>();

/** Only the debugging protocol makes an isolated world in a frame, where the App cannot reach the recorder. */
async function install({ debugger: protocol, session }: WebContents, id: string): Promise<Evaluate> {
  if (!protocol.isAttached()) protocol.attach();
  const { targetInfos } = await protocol.sendCommand('Target.getTargets');
  const { targetId, url } = targetInfos.find(
    (target: { url: string }) => target.url.startsWith(APP_SCHEME) && new URL(target.url).pathname === `/${id}`,
  );
  const { sessionId } = await protocol.sendCommand('Target.attachToTarget', { targetId, flatten: true });
  // A recorded App has an origin that is never used again.
  protocol.on('message', function forget(_, method, params) {
    if (method !== 'Target.detachedFromTarget' || params.sessionId !== sessionId) return;
    protocol.off('message', forget);
    recorders.delete(id);
    void session.clearStorageData({ origin: url.slice(0, url.indexOf(`/${id}`)) });
  });
  const world = await protocol.sendCommand('Page.createIsolatedWorld', { frameId: targetId }, sessionId);
  const evaluate: Evaluate = async (expression) => {
    const asked = { expression, contextId: world.executionContextId, returnByValue: true };
    return (await protocol.sendCommand('Runtime.evaluate', asked, sessionId)).result.value;
  };
  await evaluate(`{${await fs.readFile(SCRIPT, 'utf8')}\n}`);
  return evaluate;
}

/** Starts to record with the first call. Undefined once the App's document has gone. */
export async function watchApp(contents: WebContents, id: string): Promise<Watched | undefined> {
  const recorder = recorders.get(id) ?? install(contents, id);
  recorders.set(id, recorder);
  return recorder.then((evaluate) => evaluate('watched()')).catch(() => undefined);
}
