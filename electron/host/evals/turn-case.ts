import type { ChatCall, ChatMessage } from '#shared/chat.ts';
import { MASK } from '#shared/config/secrets.ts';
import type { EvalCase } from '#shared/evals/format.ts';
import type { TurnCase } from '#shared/evals/window.ts';
import { Fault } from '#shared/failure.ts';
import { asObject, stringifyJson, tryParseJson } from '#shared/json.ts';
import { textOf } from '../models/messages.ts';
import type { Secrets } from '../secrets/secrets.ts';

type Earlier = NonNullable<EvalCase['history']>[number];

const argumentsOf = (call: ChatCall) => asObject(tryParseJson(call.editedArguments ?? call.arguments));
const attachedText = ({ attachments = [] }: ChatMessage) => textOf(attachments.flatMap(({ parts = [] }) => parts));

/** The user's message at or before that one, with what came before it, and the calls that it led to. */
export function turnAt(messages: ChatMessage[], messageId: number) {
  const at = messages.findLastIndex(({ id, role }) => role === 'user' && id <= messageId);
  const prompt = messages[at];
  if (!prompt) throw new Fault('workbench', 'A case begins with a message of yours, and this turn has none.');
  const next = messages.findIndex(({ role }, index) => role === 'user' && index > at);
  const calls = messages.slice(at, next < 0 ? undefined : next).flatMap(({ calls = [] }) => calls);
  return { earlier: messages.slice(0, at), prompt, calls };
}

/** A case is for one server, so the calls of others are left out. So is an argument with a secret, which no model has. */
export function caseOfTurn(
  { earlier, prompt, calls }: ReturnType<typeof turnAt>,
  serverId: string,
  { hide }: Secrets,
): TurnCase {
  const leftOut = new Set<string>();
  const own = (all: ChatCall[] = []) =>
    all.flatMap((call) => {
      if (call.tool?.serverId === serverId) return { ...call, key: call.tool.key };
      leftOut.add(`the call of ${call.tool ? `${call.tool.key} on ${call.serverName}` : call.name}`);
      return [];
    });
  const said = (message: ChatMessage): Earlier => {
    const made = own(message.calls).map((call) => ({
      tool: call.key,
      arguments: argumentsOf(call),
      result: textOf(call.parts ?? []),
      isError: call.status === 'error' || undefined,
    }));
    const text = [attachedText(message), message.text].filter(Boolean).join('\n\n');
    return { role: message.role, text: text || undefined, calls: made.length > 0 ? made : undefined };
  };
  const expected = own(calls).map((call) => {
    const kept = Object.entries(hide(argumentsOf(call))).filter(([name, value]) => {
      const isSecret = stringifyJson(value).includes(MASK);
      if (isSecret) leftOut.add(`the argument ${name}, which holds a secret`);
      return !isSecret;
    });
    return { tool: call.key, arguments: kept.length > 0 ? Object.fromEntries(kept) : undefined };
  });
  const before = [...earlier, ...(prompt.text.trim() ? [{ ...prompt, text: '' }] : [])];
  const history = before.map(said).filter(({ text, calls }) => text || calls);
  if ([...earlier, prompt].some(({ attachments }) => attachments?.some(({ parts }) => parts?.some(isFile))))
    leftOut.add('what is attached and is not text');
  const made: EvalCase = {
    history: history.length > 0 ? history : undefined,
    prompt: prompt.text.trim() ? prompt.text : attachedText(prompt),
    calls: expected,
  };
  return hide({ serverId, text: stringifyJson(hide(made)), leftOut: [...leftOut] });
}

const isFile = ({ type }: { type: string }) => type === 'file';
