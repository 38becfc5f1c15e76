import { create } from 'zustand';
import { Cancelled, type Failure, failureOf } from '#shared/failure.ts';
import { argumentSchema, type ItemRef } from '#shared/items.ts';
import { asObject, type JsonObject, parseJson } from '#shared/json.ts';
import { request } from '../host/request.ts';
import { act } from '../host/state.ts';
import { useLayout } from '../shell/layout.ts';

interface ChatView {
  /** What is typed in the message box. */
  text: string;
  /** Why the last thing that was tried did not happen. */
  failure?: Failure;
  /** The item whose arguments are being asked for. */
  asking?: { item: ItemRef; definition: JsonObject };
  isPickingTools?: boolean;
  /** The resource or prompt that is being fetched, for which the next message waits. */
  fetching?: string;
  /** What the user is writing in the model's place. */
  answer: string;
}

export const useChat = create<ChatView>(() => ({ text: '', answer: '' }));

export function setChatText(text: string): void {
  useChat.setState({ text, failure: undefined });
  act('chat.keepDraft', { text });
}

export async function restoreChatText(): Promise<void> {
  useChat.setState({ text: (await request('chat.draft', {})) ?? '' });
}

export function focusChat(): void {
  useLayout.setState({ isChatOpen: true });
  requestAnimationFrame(() => document.getElementById('chat-message')?.focus());
}

/** Does something for the chat, and shows its failure there. */
export async function inChat(action: () => Promise<unknown>): Promise<void> {
  useChat.setState({ failure: undefined });
  useLayout.setState({ isChatOpen: true });
  await action().catch((error) => error instanceof Cancelled || useChat.setState({ failure: failureOf(error) }));
}

/** Calls a tool, sends a prompt or attaches a resource, asking for its arguments if it takes any. */
export async function bringIntoChat(item: ItemRef): Promise<void> {
  const definition = asObject(parseJson((await request('items.get', item)).definition ?? '{}'));
  const { properties, ...schema } = argumentSchema(item.kind, definition);
  const takesAny =
    Object.keys(asObject(properties)).length > 0 || ['$ref', 'allOf', 'anyOf', 'oneOf'].some((key) => key in schema);
  useChat.setState(takesAny ? { asking: { item, definition } } : { fetching: item.key });
  if (!takesAny)
    await request('chat.use', { ...item, arguments: '{}' }).finally(() => useChat.setState({ fetching: undefined }));
}
