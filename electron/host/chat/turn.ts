import { CHAT_TRAFFIC_ID, type ChatCall, type ChatMessage } from '#shared/chat.ts';
import { failureOf } from '#shared/failure.ts';
import { plural } from '#shared/format.ts';
import type { ItemRef } from '#shared/items.ts';
import type { ModelChoice } from '#shared/models.ts';
import type { Configuration } from '../config/configuration.ts';
import { textPart } from '../models/messages.ts';
import type { Models } from '../models/models.ts';
import { Recorder } from '../traffic/recorder.ts';
import { unlessAborted } from '../waiting.ts';
import { type CallParts, makeCall, type StandIn } from './calls.ts';
import { type Conversation, settle } from './conversation.ts';
import { type Choices, isTicked, type ListedServer, listTools, offerOf } from './toolset.ts';

const ENDINGS: Record<string, string> = {
  length: 'The model reached its limit of output tokens, or the end of its context.',
  'content-filter': "The provider's content filter ended the answer.",
};

export interface TurnParts extends CallParts {
  models: Pick<Models, 'access'>;
  configuration: Configuration;
}

/** Takes the user's place in a turn that nobody attends. */
export interface Steering {
  /** Called before each request, which waits for it. */
  offer(servers: ListedServer[]): Promise<ReturnType<typeof offerOf>>;
  standIn: StandIn;
  /** After an answer with calls: why the model is not asked again, if it is not. */
  ending(): string | undefined;
}

/** All that follows from one action of the user, until the model has no more to do or is stopped. */
export class Turn {
  constructor(
    private readonly parts: TurnParts,
    private readonly conversation: Conversation,
    private readonly chat: Choices,
    private readonly signal: AbortSignal,
    private readonly steering?: Steering,
  ) {}

  async askModel(model: ModelChoice): Promise<void> {
    const limit = this.parts.configuration.settings.chatStepLimit;
    for (let step = 1; !this.signal.aborted; step++) {
      const message = await this.step(model, step === 1);
      if (message.status || !message.calls?.length) return;
      const atLimit = step < limit ? undefined : `Stopped at the limit of ${plural(step, 'step')}.`;
      const note = this.steering ? this.steering.ending() : atLimit;
      if (!note) continue;
      message.note = note;
      return this.conversation.changed(message);
    }
  }

  /** The user speaks in the model's place, and may call any tool. */
  async answer(text: string, given?: { tool: ItemRef; arguments: string }): Promise<void> {
    const { servers } = this.parts;
    const listed = await listTools(servers.all, this.chat, ({ entry }) => entry.id === given?.tool.serverId);
    const name = listed[0]?.tools.find(({ key }) => key === given?.tool.key)?.modelName ?? given?.tool.key ?? '';
    const id = `call_${crypto.randomUUID().replaceAll('-', '')}`;
    const calls: ChatCall[] = given ? [{ id, name, arguments: given.arguments, status: 'waiting' }] : [];
    await this.makeCalls(this.conversation.add({ role: 'assistant', text, calls }), listed, false);
  }

  /** A server that fails to start is left out, and the chat shows that. */
  private async offered(mayStart: boolean): Promise<ListedServer[]> {
    const { all } = this.parts.servers;
    const wanted = all.filter((server) => isTicked(server, this.chat.picks));
    const reachable = wanted.filter(({ isUp, status }) => isUp || (mayStart && status.state === 'stopped'));
    const listing = reachable.map((server) => server.start().then(() => server.listed('tools')));
    await unlessAborted(Promise.allSettled(listing), this.signal);
    return listTools(all, this.chat, (server) => wanted.includes(server) && server.status.state === 'running');
  }

  private async step(model: ModelChoice, isFirst: boolean): Promise<ChatMessage> {
    const { parts, conversation, signal } = this;
    const earlier = [...conversation.messages];
    const toldBefore = new Set(earlier.map(({ leftOut }) => leftOut));
    const message = conversation.add({ role: 'assistant', author: model.name, text: '', status: 'streaming' });
    try {
      const [servers, access, { generate }] = await Promise.all([
        this.offered(isFirst),
        parts.models.access(model),
        import('../models/generate.ts'),
      ]);
      const request = { ...(await (this.steering?.offer(servers) ?? offerOf(servers))), turns: earlier };
      const { finishReason = '' } = await generate(access, request, {
        signal,
        recorder: new Recorder(CHAT_TRAFFIC_ID, parts.secrets, parts.services.traffic),
        onChange: ({ finishReason: _, ...reply }) => {
          for (const call of reply.calls) if (!call.tool) this.identify(call, servers, true);
          const leftOut = toldBefore.has(reply.leftOut) ? undefined : reply.leftOut;
          conversation.grew(Object.assign(message, reply, { leftOut }));
        },
      });
      const isEmpty = !message.text && !message.calls?.length;
      Object.assign(message, {
        status: undefined,
        note: ENDINGS[finishReason] ?? (isEmpty ? 'The answer was empty.' : undefined),
      });
      const unfinished = ENDINGS[finishReason] && message.calls?.at(-1);
      if (unfinished)
        Object.assign(unfinished, {
          status: 'cancelled',
          parts: [textPart('The call was not made, because the answer was cut short.')],
        });
      await this.makeCalls(message, servers, true);
    } catch (error) {
      if (!signal.aborted) Object.assign(message, { status: 'failed', failure: failureOf(error, 'model') });
      conversation.changed(settle(message));
    }
    return message;
  }

  /** Finds the tool that a call names. A model may call only what it was offered. */
  private identify(call: ChatCall, servers: ListedServer[], isByModel: boolean) {
    for (const { server, serverId, serverPart, name, tools } of servers) {
      const tool = tools.find(({ modelName, isOn }) => modelName === call.name && (isOn || !isByModel));
      if (!tool) continue;
      Object.assign(call, {
        appUri: server.appUriOf(tool.definition),
        serverName: name,
        serverPart,
        tool: { serverId, kind: 'tools', key: tool.key },
      });
      return tool.definition;
    }
    return {};
  }

  private async makeCalls(message: ChatMessage, servers: ListedServer[], isByModel: boolean): Promise<void> {
    const { parts, conversation, signal } = this;
    const changed = () => conversation.changed(message);
    for (const call of message.calls ?? []) {
      if (signal.aborted || call.status === 'cancelled') break;
      const definition = this.identify(call, servers, isByModel);
      changed();
      await makeCall({ ...parts, signal, changed, standIn: this.steering?.standIn }, call, definition, isByModel);
    }
    conversation.changed(settle(message));
  }
}
