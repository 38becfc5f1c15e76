import { text } from 'node:stream/consumers';
import { asObject, type JsonObject, stringifyJson, tryParseJson } from '#shared/json.ts';
import { type Listener, listenOnLoopback } from '../transports/passing-on.ts';
import { type Deferred, deferred } from '../waiting.ts';
import { type DeclaredTool, MODEL_APIS, type ModelApi, type ModelCall, type ToldResult } from './model-apis.ts';

/** One request of the host to its model. */
export interface Turn {
  request: JsonObject;
  tools: DeclaredTool[];
  /** Of the call that the model made last. */
  result?: ToldResult;
}

/** A model on loopback that does as it is told, for the one program that has its key. */
export class ScriptedModel {
  /** What it was last asked and could not answer, which tells how a host has changed. */
  unanswerable?: string;
  private next = deferred<Turn>();
  readonly firstTurn = this.next.promise;
  private decision?: Deferred<ModelCall | undefined>;
  private turns = 0;

  constructor(private readonly key: string) {}

  listen(): Promise<Listener> {
    return listenOnLoopback(async (request, response) => {
      const { authorization, 'x-api-key': anthropicKey, 'x-goog-api-key': googleKey } = request.headers;
      const [route = ''] = request.url?.split('?') ?? [];
      if (![authorization?.replace(/^Bearer /, ''), anthropicKey, googleKey].includes(this.key))
        return response.writeHead(401).end();
      const api = MODEL_APIS.find((candidate) => candidate.route.test(route));
      const body = tryParseJson(await text(request));
      if (!api || body === undefined) {
        this.unanswerable = `${request.method} ${route}`;
        return response.writeHead(404).end('{}');
      }
      const events = await this.answer(api, asObject(body));
      const frame = (event: JsonObject) =>
        `${event.type ? `event: ${event.type}\n` : ''}data: ${stringifyJson(event)}\n\n`;
      return response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.map(frame).join(''));
    });
  }

  /** Answers the turn that waits with a call, and returns the turn that follows it. */
  call(call: ModelCall): Promise<Turn> {
    this.next = deferred();
    this.decision?.resolve(call);
    this.decision = undefined;
    return this.next.promise;
  }

  finish(): void {
    this.decision?.resolve(undefined);
  }

  private async answer(api: ModelApi, request: JsonObject): Promise<JsonObject[]> {
    const tools = api.tools(request);
    // A request on the side, such as for a title, has no tools.
    if (tools.length === 0) return api.events('aside');
    // One that comes while a turn waits is that turn, sent again.
    if (!this.decision) {
      this.decision = deferred();
      this.next.resolve({ request, tools, result: api.result(request, `call_${this.turns++}`) });
    }
    return api.events(`call_${this.turns}`, await this.decision.promise);
  }
}
