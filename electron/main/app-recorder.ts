import fs from 'node:fs/promises';
import path from 'node:path';
import type { WebContents } from 'electron';
import type { Watched } from '#shared/apps/recording.ts';
import type { AppTargets } from './app-targets.ts';

const SCRIPT = path.join(__dirname, '../preload/recorder.cjs');

const recorders = new Map<string, ReturnType<typeof install>>();

/** In a world of its own, where the App cannot reach it. */
async function install({ debugger: protocol, session }: WebContents, targets: AppTargets, id: string) {
  const [{ root }, evaluate] = [targets.frameOf(id), await targets.worldIn(id)];
  const { value: origin } = await evaluate(`{${await fs.readFile(SCRIPT, 'utf8')}\n}; location.origin`);
  protocol.on('message', function forget(_, method, params) {
    if (method !== 'Target.detachedFromTarget' || params.sessionId !== root) return;
    protocol.off('message', forget);
    recorders.delete(id);
    // A recorded App has an origin that is never used again.
    void session.clearStorageData({ origin: String(origin) });
  });
  return evaluate;
}

/** Starts to record with the first call. Undefined once the App's document has gone. */
export async function watchApp(contents: WebContents, targets: AppTargets, id: string): Promise<Watched | undefined> {
  const recorder = recorders.get(id) ?? install(contents, targets, id);
  recorders.set(id, recorder);
  const answer = await recorder.then((evaluate) => evaluate('watched()')).catch(() => undefined);
  return answer?.value as Watched | undefined;
}
