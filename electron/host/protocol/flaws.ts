// Names what is wrong with a message, or with what came in its place.

import { problemOf } from '#shared/checks.ts';
import type { Transport } from '#shared/config/definition.ts';
import { Fault, type Problem } from '#shared/failure.ts';
import { isObject, type JsonObject } from '#shared/json.ts';

const QUOTED_LENGTH = 16_384;
const RESPONSE_FIELDS = ['jsonrpc', 'id', 'result', 'error'];

/** How a response breaks JSON-RPC. The workbench reads it all the same, and the official clients drop it. */
export function responseFlaw(message: JsonObject): string | undefined {
  const { jsonrpc, error } = message;
  const stray = Object.keys(message).find((field) => !RESPONSE_FIELDS.includes(field));
  if (jsonrpc !== '2.0') return 'lacks "jsonrpc": "2.0"';
  if (stray !== undefined) return `has the field ${JSON.stringify(stray)}`;
  if ('result' in message && 'error' in message) return 'has both "result" and "error"';
  const isWellFormed = isObject(error) && Number.isInteger(error.code) && typeof error.message === 'string';
  return error === undefined || isWellFormed ? undefined : 'has an error without an integer "code" and a "message"';
}

export const LSP_HEADER = /^content-length: *\d+$/i;

export const framedLikeLsp = () =>
  new Fault('protocol', 'The server puts a Content-Length header before its messages, as a language server does.', {
    hint: 'Over stdio, MCP has no headers. Write each message as one line of JSON, and end it with a line break.',
  });

/** `sent` is the message on whose own stream the text came. */
export function junkProblem(text: string, reason: string, transport: Transport, sent: JsonObject | undefined): Problem {
  const start = text.slice(0, QUOTED_LENGTH);
  const quote = JSON.stringify(start);
  if (sent && sent.id === undefined)
    return problemOf('unexpected-response', `A notification must get HTTP 202 and no body, and got ${quote}.`);
  if (transport === 'stdio' && start.endsWith('] Scanning for projects...'))
    return problemOf('junk-output', 'Maven writes its log to stdout, where only messages belong. Run it with -q.');
  return transport === 'stdio' && !/^\s*\{.*"jsonrpc"/.test(start)
    ? problemOf('junk-output', `The server wrote to stdout what is not a message; logs belong on stderr: ${quote}`)
    : problemOf('invalid-message', `The server sent what is not a message, since ${reason}: ${quote}`);
}

/** An object or a stack that is logged to stdout takes many lines, and is one problem. */
export class JunkLines {
  private unreported?: { text: string; reason: string };
  private isOpen = false;

  constructor(private readonly report: (problem: Problem) => void) {}

  add(line: string, reason: string): void {
    if (this.isOpen && /^[\s)\]}]/.test(line)) {
      if (this.unreported && this.unreported.text.length < QUOTED_LENGTH) this.unreported.text += ` ${line.trim()}`;
      return;
    }
    this.end();
    this.isOpen = true;
    this.unreported = { text: line, reason };
    // What was written at once arrives in one turn.
    queueMicrotask(() => this.flush());
  }

  end(): void {
    this.flush();
    this.isOpen = false;
  }

  private flush(): void {
    const { unreported } = this;
    this.unreported = undefined;
    if (unreported) this.report(junkProblem(unreported.text, unreported.reason, 'stdio', undefined));
  }
}
