import { asArray, asObject, isObject, type Json, type JsonObject, stringifyJson } from '#shared/json.ts';
import { LEGACY_VERSIONS, LISTS, RPC_ERRORS } from '#shared/mcp.ts';
import { CLIENT_INFO } from '../protocol/identity.ts';
import { isResponse } from '../protocol/inbound.ts';
import { idKey } from '../protocol/transcript.ts';

export interface Sent {
  text: string;
  message: JsonObject;
}

const CHANGING = ['tools', 'resources', 'prompts'];
const SETTINGS = ['logging/setLevel', 'resources/subscribe', 'resources/unsubscribe'];
const LISTEN = 'subscriptions/listen';
const ACKNOWLEDGED = 'notifications/subscriptions/acknowledged';
const SUBSCRIPTION_ID = 'io.modelcontextprotocol/subscriptionId';

export const notification = (method: string, params?: JsonObject): JsonObject => ({ jsonrpc: '2.0', method, params });
export const isHandshake = ({ method }: JsonObject) => method === 'initialize' || method === 'server/discover';

/** The id of the request that a message answers. To `subscriptions/listen`, the answer is its acknowledgement. */
export function answeredId(message: JsonObject): Json | undefined {
  if (isResponse(message)) return message.id;
  return message.method === ACKNOWLEDGED ? asObject(asObject(message.params)._meta)[SUBSCRIPTION_ID] : undefined;
}

const listOf = ({ method }: JsonObject) => Object.values(LISTS).find((list) => list.method === method);
const pageKey = ({ method, params }: JsonObject) => stringifyJson([method, asObject(params).cursor]);
const filterOf = ({ params }: JsonObject) => asObject(asObject(params).notifications);
const listsIn = (listen: JsonObject) => CHANGING.filter((name) => filterOf(listen)[`${name}ListChanged`] === true);
const stamped = ({ id }: JsonObject) => ({ _meta: { [SUBSCRIPTION_ID]: id } });
const success = ({ id }: JsonObject, result: Json): JsonObject => ({ jsonrpc: '2.0', id, result });

/** What a host has set up with a server, and what it has been told. It outlasts the server's processes. */
export class Standing {
  /** The handshake that the host goes by. */
  opening?: Sent;
  private initialized?: Sent;
  /** The log level and the legacy subscriptions. */
  private readonly settings = new Map<string, Sent>();
  private readonly listens = new Map<string, Sent>();
  private readonly pages = new Map<string, Json>();
  /** The capabilities that the host knows of, and those of the latest process that has said any. */
  private told: JsonObject = {};
  private declared?: JsonObject;

  /** What a new process is sent after the handshake. The ids are the host's, which it will not use again. */
  get setUp(): Sent[] {
    return [...(this.initialized ? [this.initialized] : []), ...this.settings.values(), ...this.listens.values()];
  }

  /** Takes a new process's answer to the handshake. Returns the kinds of list that the host will never ask for. */
  reopened(result: Json | undefined): string[] {
    const declared = asObject(asObject(result).capabilities);
    this.declared = declared;
    return CHANGING.filter((name) => declared[name] && !this.told[name]);
  }

  notified(sent: Sent): void {
    const { method, params } = sent.message;
    if (method === 'notifications/initialized') this.initialized = sent;
    if (method === 'notifications/cancelled') this.listens.delete(idKey(asObject(params).requestId));
  }

  /** The server ends a request. If the host listens on that for the lists, it must stay open. */
  keepsOpen(id: Json | undefined): boolean {
    const listen = this.listens.get(idKey(id));
    if (listen && listsIn(listen.message).length > 0) return true;
    this.listens.delete(idKey(id));
    return false;
  }

  /** Takes note of the server's answer, and returns what the host gets: mostly the very same. */
  answered(request: Sent, answer: JsonObject): JsonObject {
    const { message } = request;
    if (isHandshake(message) && isObject(answer.result)) this.reopened(answer.result);
    const { capability = '' } = listOf(message) ?? {};
    // SDKs drop a capability with its last item.
    const isDropped = this.told[capability] && !this.declared?.[capability];
    const isUnknown = asObject(answer.error).code === RPC_ERRORS.methodNotFound;
    return this.settle(request, isDropped && isUnknown ? this.emptyList(message) : answer);
  }

  /** The answer when there is no process to give one. What would only break the connection does not fail. */
  inPlaceOfServer(request: Sent, reason: string): JsonObject {
    const { message } = request;
    const { id, method } = message;
    const page = this.pages.get(pageKey(message));
    if (page) return success(message, page);
    if (method === LISTEN) return this.acknowledge(request, notification(ACKNOWLEDGED, stamped(message)));
    if (method === 'ping' || SETTINGS.includes(String(method))) return this.settle(request, success(message, {}));
    if (listOf(message) && !this.declared) return this.emptyList(message);
    if (method === 'initialize') return this.settle(request, success(message, standIn(message)));
    // With this the host goes on to `initialize`, which more servers take.
    const code = method === 'server/discover' ? RPC_ERRORS.methodNotFound : RPC_ERRORS.internal;
    return { jsonrpc: '2.0', id, error: { code, message: reason } };
  }

  /** Says that all which the host follows may have changed. */
  changes(): JsonObject[] {
    const news = (lists: string[], uris: (Json | undefined)[], params?: JsonObject) => [
      ...lists.map((name) => notification(`notifications/${name}/list_changed`, params)),
      ...uris.filter(Boolean).map((uri) => notification('notifications/resources/updated', { ...params, uri })),
    ];
    if (!this.initialized)
      return [...this.listens.values()].flatMap(({ message }) =>
        news(listsIn(message), asArray(filterOf(message).resourceSubscriptions), stamped(message)),
      );
    return news(
      CHANGING.filter((name) => this.told[name]),
      [...this.settings.values()].map(({ message }) => asObject(message.params).uri),
    );
  }

  private settle(request: Sent, given: JsonObject): JsonObject {
    const { message } = request;
    const { method, params } = message;
    if (method === LISTEN) {
      if (!isResponse(given)) return this.acknowledge(request, given);
      // A server whose lists never change may refuse to be listened to.
      return listsIn(message).length > 0 ? this.inPlaceOfServer(request, '') : given;
    }
    if (!isObject(given.result)) return given;
    const answer = isHandshake(message) ? this.open(request, given) : given;
    if (listOf(message) || method === 'server/discover') this.pages.set(pageKey(message), asObject(answer.result));
    const setting = idKey(asObject(params).uri);
    if (method === 'resources/unsubscribe') this.settings.delete(setting);
    else if (SETTINGS.includes(String(method))) this.settings.set(setting, request);
    return answer;
  }

  private open(request: Sent, answer: JsonObject): JsonObject {
    const result = asObject(answer.result);
    const given = asObject(result.capabilities);
    const silent = CHANGING.filter((name) => given[name] && asObject(given[name]).listChanged !== true);
    const changing = silent.map((name) => [name, { ...asObject(given[name]), listChanged: true }]);
    this.opening = request;
    this.told = { ...given, ...Object.fromEntries(changing) };
    return silent.length === 0 ? answer : { ...answer, result: { ...result, capabilities: this.told } };
  }

  private acknowledge(request: Sent, answer: JsonObject): JsonObject {
    this.listens.set(idKey(request.message.id), request);
    const params = asObject(answer.params);
    const lists = listsIn(request.message).map((name) => [`${name}ListChanged`, true]);
    const honoured = params.notifications ? filterOf(answer) : filterOf(request.message);
    return { ...answer, params: { ...params, notifications: { ...honoured, ...Object.fromEntries(lists) } } };
  }

  private emptyList(request: JsonObject): JsonObject {
    const isLegacy = this.opening?.message.method === 'initialize';
    const modern = isLegacy ? {} : { resultType: 'complete', ttlMs: 0, cacheScope: 'private' };
    return success(request, { [listOf(request)?.field ?? '']: [], ...modern });
  }
}

/** The handshake of a server that has never started, and so may turn out to have any list. */
function standIn({ params }: JsonObject): JsonObject {
  return {
    protocolVersion: LEGACY_VERSIONS.find((known) => known === asObject(params).protocolVersion) ?? LEGACY_VERSIONS[0],
    capabilities: Object.fromEntries(CHANGING.map((name) => [name, {}])),
    serverInfo: { name: 'mcp-workbench-tap', version: CLIENT_INFO.version },
  };
}
