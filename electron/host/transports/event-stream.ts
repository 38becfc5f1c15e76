import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { LIMITS } from '#shared/limits.ts';

/** Enough for the SDK to see that the request was answered, and not to resume the stream. */
const ANSWERED = '{"jsonrpc":"2.0","id":0,"result":{}}';

export interface EventStreamListener {
  /** Returns whether the text is a response. */
  message(text: string): boolean;
  endpoint(): void;
  oversized(): void;
  ended(): void;
  backlog(): Promise<void> | undefined;
}

/**
 * Reads the messages out of a stream of server-sent events, and returns a stream of what the SDK needs
 * to manage the connection: event ids, retry delays and the endpoint. So a message is parsed once, by us.
 */
export function tapEventStream(body: ReadableStream<Uint8Array>, listener: EventStreamListener): ReadableStream {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let passedOn = '';
  let unfinishedLength = 0;
  const parser = createParser({
    onRetry(ms) {
      passedOn += `retry: ${ms}\n\n`;
    },
    onEvent({ id, event = 'message', data }: EventSourceMessage) {
      unfinishedLength = 0;
      const idLine = id === undefined ? '' : `id: ${id}\n`;
      if (event === 'endpoint') {
        listener.endpoint();
        passedOn += `event: endpoint\ndata: ${data.split('\n')[0]}\n\n`;
      } else if (event === 'message' && data.trim() !== '' && listener.message(data)) {
        passedOn += `${idLine}data: ${ANSWERED}\n\n`;
      } else if (idLine) {
        passedOn += `${idLine}event: position\ndata:\n\n`;
      }
    },
    onComment() {
      unfinishedLength = 0;
    },
  });
  return new ReadableStream({
    async pull(controller) {
      try {
        while (passedOn === '') {
          await listener.backlog();
          const { done, value } = await reader.read();
          if (done) {
            listener.ended();
            return controller.close();
          }
          unfinishedLength += value.length;
          if (unfinishedLength > LIMITS.messageBytes) {
            listener.oversized();
            await reader.cancel();
          } else {
            parser.feed(value);
          }
        }
      } catch (error) {
        listener.ended();
        throw error;
      }
      controller.enqueue(Buffer.from(passedOn));
      passedOn = '';
    },
    cancel: (reason) => reader.cancel(reason),
  });
}
