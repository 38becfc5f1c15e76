import { messageOf } from '#shared/failure.ts';
import { asArray, asObject, type JsonObject, stringifyJson, tryParseJson } from '#shared/json.ts';
import { LIST_KINDS, LISTS } from '#shared/mcp.ts';
import type { Run } from '#shared/run.ts';
import { isResponse, readInbound } from '../protocol/inbound.ts';
import { idKey, Transcript } from '../protocol/transcript.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { type Line, Recorder } from '../traffic/recorder.ts';
import type { RecordingFile } from './recording.ts';

/** One conversation between another host and a server, as traffic and as runs. It only listens. */
export class Capture {
  private readonly transcript: Transcript;
  private readonly underWay = new Map<string, { run: Run; started: number }>();

  constructor(
    private readonly parts: {
      recording: RecordingFile;
      secrets: Secrets;
      serverId: string;
      serverName: string;
      nextId(): number;
    },
  ) {
    const { recording, secrets, serverId, nextId } = parts;
    this.transcript = new Transcript(
      new Recorder(serverId, secrets, {
        nextId,
        write: (traffic) => recording.write({ traffic }),
        backlog: () => undefined,
      }),
    );
  }

  /** "out" is from the host to the server. A caller that has parsed the text gives its message too. */
  text(direction: 'in' | 'out', text: string, parsed?: JsonObject): void {
    this.guarded(() => {
      for (const { message, text: body } of parsed ? [{ message: parsed, text }] : readInbound(text)) {
        const runId = message && direction === 'out' ? this.begin(message, body) : undefined;
        if (message) this.transcript.message(direction, message, body, runId);
        else this.transcript.line({ kind: 'junk', direction, body, failed: true });
        if (message && direction === 'in' && isResponse(message)) this.finish(idKey(message.id), message, body);
        if (message) this.noteAnswers(direction, message, runId);
        if (direction === 'out' && message?.method === 'notifications/cancelled')
          this.finish(idKey(asObject(message.params).requestId));
      }
    });
  }

  line(line: Line): void {
    this.guarded(() => this.transcript.line(line));
  }

  /** What was never answered is kept too. */
  end(): void {
    this.guarded(() => {
      for (const key of [...this.underWay.keys()]) this.finish(key);
    });
  }

  private guarded(work: () => void): void {
    try {
      if (this.parts.recording.isOpen) work();
    } catch (error) {
      this.parts.recording.stop(messageOf(error));
    }
  }

  private begin(message: JsonObject, text: string): number | undefined {
    const { secrets, serverId, serverName, nextId } = this.parts;
    const kind = LIST_KINDS.find((candidate) => LISTS[candidate].use === message.method);
    if (!kind || message.id === undefined) return undefined;
    const { name, uri, arguments: values = {} } = asObject(message.params);
    secrets.addArguments(text);
    const item = { serverId, serverName, kind, key: String(uri ?? name) };
    const run: Run = {
      ...item,
      id: nextId(),
      arguments: stringifyJson(values, 2),
      startedAt: Date.now(),
      status: 'running',
    };
    this.underWay.set(idKey(message.id), { run, started: performance.now() });
    this.transcript.runStarted(run.id);
    return run.id;
  }

  /** What the host answered to the server's questions, so that the run can be saved with it. */
  private noteAnswers(direction: 'in' | 'out', message: JsonObject, runId: number | undefined): void {
    const { secrets } = this.parts;
    const [params, result] = [asObject(message.params), asObject(message.result)];
    if (direction === 'in') {
      secrets.addSchema(params.requestedSchema ?? result.inputRequests);
      return;
    }
    const runs = [...this.underWay.values()].map(({ run }) => run);
    const run = runs.length === 1 ? runs[0] : runs.find(({ id }) => id === runId);
    for (const given of [result, ...Object.values(asObject(params.inputResponses))].map(asObject)) {
      const kind = given.action ? 'elicitation' : given.model ? 'sampling' : undefined;
      if (!run || !kind) continue;
      secrets.addArguments(stringifyJson(given));
      run.answers = stringifyJson([...asArray(tryParseJson(run.answers ?? '')), { [kind]: given }]);
    }
  }

  private finish(key: string, reply?: JsonObject, text?: string): void {
    const { recording, secrets } = this.parts;
    const { run, started = 0 } = this.underWay.get(key) ?? {};
    if (!run) return;
    this.underWay.delete(key);
    this.transcript.runEnded(run.id);
    const hasFailed = reply?.error != null || asObject(reply?.result).isError === true;
    const status = !reply ? 'cancelled' : hasFailed ? 'error' : 'ok';
    const ended = {
      ...run,
      status,
      durationMs: performance.now() - started,
      size: (text && Buffer.byteLength(text)) || undefined,
    } as const;
    const exact = { run: ended, response: text };
    const copy = secrets.hide(exact);
    recording.write(copy === exact ? exact : { ...copy, run: { ...copy.run, isMasked: true } });
  }
}
