import {
  type Attachment,
  type ChatMessage,
  type ChatState,
  type PickerServer,
  slashCommand,
  totalsOf,
} from '#shared/chat.ts';
import { Cancelled, Fault, failureOf } from '#shared/failure.ts';
import { expandTemplate, type ItemRef } from '#shared/items.ts';
import { asObject, compactJson, type JsonObject, parseJson, stringifyJson } from '#shared/json.ts';
import { modelChoices } from '#shared/models.ts';
import type { Run } from '#shared/run.ts';
import { looksLikeSkill } from '#shared/skills.ts';
import { modelMessages, textOf } from '../models/messages.ts';
import type { Models, NewEndpoint } from '../models/models.ts';
import type { ValueStore } from '../services.ts';
import { promptMessages, refuseTooLong, resourceAttachment, skillKey } from './context.ts';
import { Conversation, type ConversationContext, type ConversationStore, shown } from './conversation.ts';
import { isTicked, listTools, offerOf } from './toolset.ts';
import { Turn, type TurnParts } from './turn.ts';

const CHOICES_KEY = 'chat';

export interface ChatStore extends ConversationStore, ValueStore {
  deleteConversation(id: string): Promise<void>;
}

/** The chat of the window: one open conversation, and one turn at a time. */
export class Chat {
  picks: ChatState['picks'] = {};
  private readonly context: ConversationContext;
  private conversation: Conversation;
  private attachments: Attachment[] = [];
  private readonly whenGone = new Map<string, () => void>();
  private turn?: { abort: AbortController; ended: Promise<void> };

  constructor(
    private readonly parts: TurnParts & { models: Models },
    private readonly store: ChatStore,
  ) {
    this.context = { store, secrets: parts.secrets, publish: parts.services.publish };
    this.conversation = new Conversation(this.context);
  }

  get messages(): ChatMessage[] {
    return this.conversation.messages;
  }

  async restore(): Promise<void> {
    const kept = JSON.parse((await this.store.value(CHOICES_KEY)) ?? '{}');
    this.picks = kept.picks ?? {};
    this.attachments = kept.attachments ?? [];
    this.parts.models.choose(kept.modelId);
    await this.open(kept.conversationId);
  }

  /** Without an id, begins a new conversation. */
  async open(id?: string): Promise<void> {
    if (id === this.conversation.id) return;
    await this.stop();
    const opened = id === undefined ? new Conversation(this.context) : await Conversation.load(this.context, id);
    opened.replace(this.conversation);
    this.conversation = opened;
    this.changed();
  }

  async delete(id: string): Promise<void> {
    if (id === this.conversation.id) await this.open();
    await this.store.deleteConversation(id);
  }

  chooseModel(modelId: string | undefined): void {
    this.parts.models.choose(modelId);
    this.changed();
  }

  /** The first endpoint's first model is chosen. */
  async addModels(given: NewEndpoint): Promise<{ isKeyKept: boolean }> {
    const { endpoint, isKeyKept } = await this.parts.models.add(given);
    if (!this.parts.models.chosen) this.chooseModel(modelChoices([endpoint])[0]?.id);
    return { isKeyKept };
  }

  async tools(): Promise<PickerServer[]> {
    const listed = await listTools(this.parts.servers.all, this, ({ entry }) => !entry.isDisabled);
    return listed.map(({ server: _, serverPart: __, instructions: ___, tools, ...rest }) => ({
      ...rest,
      tools: tools.map(({ definition: _, offered: __, ...tool }) => tool),
    }));
  }

  async toolTotals(): Promise<ReturnType<typeof totalsOf>> {
    return totalsOf(await this.ticked());
  }

  pick(serverId: string, pick: ChatState['picks'][string]): void {
    this.picks = { ...this.picks, [serverId]: pick };
    this.changed();
  }

  /** `onGone` is called once it has been removed or sent. */
  attach(attachment: Attachment, onGone = () => {}): void {
    this.whenGone.set(attachment.key, onGone);
    this.attachments = [...this.attachments.filter(({ key }) => key !== attachment.key), attachment];
    this.changed();
  }

  attachmentText(key: string): string {
    return this.parts.secrets.hide(textOf(this.attachments.find((attachment) => attachment.key === key)?.parts ?? []));
  }

  detach(key: string): void {
    this.attachments = this.attachments.filter((attachment) => attachment.key !== key);
    this.changed();
  }

  /** What waits for the next message, of a skill that has failed since. */
  withdrawSkill(serverId: string, key: string): void {
    for (const attached of this.attachments)
      if (attached.key.startsWith(skillKey(serverId, key))) this.detach(attached.key);
  }

  send(text: string): void {
    refuseTooLong('This message', text);
    this.begin([{ role: 'user', text }], (turn) => this.askModel(turn));
  }

  /** Calls a tool, sends a prompt, or attaches a resource. */
  async use(item: ItemRef, text: string): Promise<void> {
    if (item.kind === 'tools') {
      const typed = `#${item.key} ${compactJson(text)}`.replace(/ \{\}$/, '');
      return this.begin([{ role: 'user', text: typed }], (turn) => turn.answer('', { tool: item, arguments: text }));
    }
    const server = this.parts.servers.get(item.serverId);
    const { run, reply } = await this.parts.runs.answer({
      ...item,
      by: 'person, sending anyway',
      server,
      arguments: text,
    });
    if (run.failure) throw Fault.from(run.failure);
    await this.takeResult(run, asObject(reply.message.result));
  }

  async takeRun(id: number): Promise<void> {
    const { run, response } = await this.parts.runs.history.answered(id);
    await this.takeResult(run, asObject(asObject(parseJson(response)).result));
  }

  async attachSkill(serverId: string, key: string, file?: string): Promise<void> {
    const { skillAttachment } = await import('./skills.ts');
    this.attach(await skillAttachment(this.parts.servers.get(serverId), key, file));
  }

  /** A resource becomes an attachment. A prompt's messages are sent. */
  private async takeResult(run: Run, result: JsonObject): Promise<void> {
    const { serverId, serverName, kind, key } = run;
    if (kind !== 'prompts') {
      const uri = kind === 'templates' ? expandTemplate({ uriTemplate: key }, asObject(parseJson(run.arguments))) : key;
      // Only its server can tell whether an old result is a skill's.
      if (looksLikeSkill(uri)) await this.parts.servers.get(serverId).start();
      const server = this.parts.servers.all.find(({ entry }) => entry.id === serverId);
      if (!server?.offers('skills') && !server?.catalog.skills.state)
        return this.attach(resourceAttachment(serverId, key, result));
      const { resourceAttachments } = await import('./skills.ts');
      for (const attachment of await resourceAttachments(server, uri, result)) this.attach(attachment);
      return;
    }
    const messages = promptMessages(slashCommand(serverName, key), result);
    if (messages.length === 0) throw new Fault('tool', 'The prompt has no messages.');
    this.begin(messages, async (turn) => messages.at(-1)?.role === 'user' && this.askModel(turn));
  }

  answerForModel(text: string, call?: { tool: ItemRef; arguments: string }): void {
    refuseTooLong('This answer', text);
    this.begin([], (turn) => turn.answer(text, call));
  }

  /** Asks the model about the conversation as it stands: after a failure, or the step limit. */
  resume(): void {
    this.begin([], (turn) => this.askModel(turn));
  }

  async stop(): Promise<void> {
    this.turn?.abort.abort(new Cancelled());
    await this.turn?.ended;
  }

  /** The request that sending this text would make. Without a model, it is in the AI SDK's own form. */
  async preview(text: string): Promise<string> {
    const { attachments } = this;
    const { models, secrets } = this.parts;
    const offer = offerOf(await this.ticked());
    const said = [...this.conversation.messages, { role: 'user' as const, text, attachments }];
    const isEmpty = said.length === 1 && text === '' && attachments.length === 0;
    const turns = isEmpty ? [{ role: 'user' as const, text: '(your message)' }] : said;
    if (!models.chosen) return stringifyJson(secrets.hide({ ...offer, messages: turns.flatMap(modelMessages) }));
    const { requestBody } = await import('../models/ask.ts');
    return requestBody(await models.access(models.chosen, ''), { ...offer, turns });
  }

  private ticked() {
    return listTools(
      this.parts.servers.all,
      this,
      (server) => isTicked(server, this.picks) && server.status.state !== 'error',
    );
  }

  private async askModel(turn: Turn): Promise<void> {
    const model = this.parts.models.chosen;
    if (model) await turn.askModel(model);
  }

  private begin(messages: Omit<ChatMessage, 'id'>[], work: (turn: Turn) => Promise<unknown>): void {
    if (this.turn) throw new Fault('workbench', 'The chat is still working. Wait for it, or stop it.');
    const { parts, conversation } = this;
    const carrier = messages.find(({ role }) => role === 'user');
    if (carrier) carrier.attachments = [...this.attachments.splice(0), ...(carrier.attachments ?? [])];
    for (const message of messages) conversation.add(message);
    const abort = new AbortController();
    const ended = work(new Turn(parts, conversation, this, abort.signal))
      .catch((error) => parts.services.publish({ notices: { chat: parts.secrets.hide(failureOf(error)) } }))
      .then(() => {
        this.turn = undefined;
        this.changed();
      });
    this.turn = { abort, ended };
    this.changed();
  }

  private changed(): void {
    const { secrets, models, services } = this.parts;
    for (const [key, tell] of this.whenGone)
      if (!this.attachments.some((attached) => attached.key === key) && this.whenGone.delete(key)) tell();
    const choices = {
      conversationId: this.conversation.id,
      modelId: models.chosenId,
      picks: this.picks,
      attachments: this.attachments,
    };
    const attachments = shown(this.attachments, secrets);
    services.publish({ chat: { ...choices, attachments, isBusy: this.turn !== undefined } });
    void this.store.putValue(CHOICES_KEY, JSON.stringify(secrets.hide(choices)));
  }
}
