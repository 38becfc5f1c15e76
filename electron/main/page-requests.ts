import { ipcMain, type WebFrameMain } from 'electron';
import { ANSWER_CHANNEL, REQUEST_CHANNEL } from '#shared/channels.ts';
import type { Outcome } from '#shared/contract.ts';
import { failureOf } from '#shared/failure.ts';

/**
 * Answers the requests of one page, and of no other frame. An answer is sent the way events are, since the reply
 * to `invoke` can overtake the events before it, and the page would hold an answer that is newer than its state.
 */
export function answerPage(
  isPage: (frame: WebFrameMain) => boolean,
  answer: (name: string, input: unknown) => Promise<Outcome | undefined>,
): void {
  ipcMain.on(REQUEST_CHANNEL, async ({ sender, senderFrame }, id, name, input) => {
    const answering =
      senderFrame && isPage(senderFrame)
        ? answer(String(name), input)
        : Promise.reject(new Error('Only the workbench page may make requests.'));
    const outcome = await answering.catch((error) => ({ failure: failureOf(error) }));
    if (!sender.isDestroyed()) sender.send(ANSWER_CHANNEL, id, outcome);
  });
}
