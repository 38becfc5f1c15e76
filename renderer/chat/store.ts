import { create } from 'zustand';
import { Cancelled, type Failure, failureOf } from '#shared/failure.ts';
import { request } from '../host/request.ts';
import { act } from '../host/state.ts';
import { keepUnsent, readUnsent } from '../host/unsent.ts';
import { useLayout } from '../window/layout.tsx';
import type { SkillRef } from '../window/tabs.ts';

const LONGEST_DRAFT = 100_000;

interface ChatView {
  /** What is typed in the message box. */
  text: string;
  /** Why the last thing that was tried did not happen. */
  failure?: Failure;
  /** The resource or prompt that is being fetched, for which the next message waits. */
  fetching?: string;
}

export const useChat = create<ChatView>(() => ({ text: '' }));

export function setChatText(text: string): void {
  useChat.setState({ text, failure: undefined });
  keepUnsent('chat', 'text', text);
  // For the next launch, without its secrets.
  act('chat.keepDraft', { text });
}

export async function restoreChatText(): Promise<void> {
  useChat.setState({ text: readUnsent<string>('chat', 'text') ?? (await request('chat.draft', {})) ?? '' });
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

/** The next message waits for it. */
export async function fetchForChat(what: string, fetching: Promise<void>): Promise<void> {
  useChat.setState({ fetching: what });
  await fetching.finally(() => useChat.setState({ fetching: undefined }));
}

export const attachSkill = ({ serverId, key, file }: SkillRef) =>
  inChat(() => fetchForChat(file ?? key, request('skills.attach', { serverId, key, file })));

/** An App's message goes into the box, where the user reads it and decides. */
export function fillChatBox(text: string): void {
  const typed = useChat.getState().text;
  if (text === '' || typed.endsWith(text)) return;
  if (typed.length + text.length > LONGEST_DRAFT) throw new Error('The message box is full.');
  setChatText(typed ? `${typed}\n${text}` : text);
  useLayout.setState({ isChatOpen: true });
}
