// Turns what Chromium's debugging protocol reports into lines of an App's console.

import type { ConsoleLine, LoggedValue } from '#shared/apps/console.ts';
import { devOriginOf } from '#shared/apps/dev-server.ts';
import { formatCount } from '#shared/format.ts';

interface Preview {
  type: string;
  subtype?: string;
  description?: string;
  overflow: boolean;
  properties: { name: string; type: string; subtype?: string; value?: string }[];
  entries?: { key?: Preview; value: Preview }[];
}

export interface RemoteObject {
  type: string;
  subtype?: string;
  value?: unknown;
  description?: string;
  objectId?: string;
  preview?: Preview;
}

/** Lines and columns count from 0. */
export interface CallFrame {
  functionName?: string;
  url: string;
  lineNumber: number;
  columnNumber?: number;
}

interface Traced {
  stackTrace?: { callFrames: CallFrame[] };
}
export type ConsoleCall = Traced & { type: string; args: RemoteObject[] };
export type Thrown = Traced & Partial<CallFrame> & { text: string; exception?: RemoteObject };
export type LogEntry = Traced & { source: string; level: string; text: string; url?: string };

/** A line whose frames have not been through their source maps. */
export interface RawLine extends ConsoleLine {
  frames?: CallFrame[];
  hasStack?: boolean;
  /** Of a failed load, and whether its cause is unknown. */
  address?: string;
  isBare?: boolean;
}

const LONGEST_TEXT = 10_000;
const MOST_VALUES = 50;
/** V8 takes the middle out of a longer string in a preview. */
const PREVIEWED_LENGTH = 100;

/** Ends at a word's end, so that it leaves no part of a secret, which could not be recognised. */
function cut(text: string, longest = LONGEST_TEXT): string {
  if (text.length <= longest) return text;
  const end = Math.max(...[...' \n",'].map((gap) => text.lastIndexOf(gap, longest)), 0);
  return `${text.slice(0, end)}… (${formatCount(text.length)} characters)`;
}

function briefly({ type, subtype }: { type: string; subtype?: string }, text = ''): string {
  const isAbridged = text.length >= PREVIEWED_LENGTH;
  if (type === 'string') return isAbridged ? '"…"' : JSON.stringify(text);
  if (type === 'function') return 'ƒ';
  if (subtype === 'error') return String(text.split(/[:\n]/)[0]);
  return type === 'accessor' || isAbridged ? '…' : text === 'Object' ? '{…}' : text;
}

function previewed({ subtype, description, overflow, properties, entries }: Preview): string {
  const isList = subtype === 'array' || subtype === 'typedarray';
  const items =
    entries?.map(({ key, value }) =>
      [key, value].flatMap((part) => (part ? briefly(part, part.description) : [])).join(' => '),
    ) ??
    properties.map(
      (property) =>
        (isList && /^\d+$/.test(property.name) ? '' : `${cut(property.name, PREVIEWED_LENGTH)}: `) +
        briefly(property, property.value),
    );
  const inside = [...items, ...(overflow ? ['…'] : [])].join(', ');
  const isPlain = description === 'Object' || (subtype === 'array' && !overflow);
  return `${isPlain ? '' : `${description} `}${isList ? `[${inside}]` : `{${inside}}`}`;
}

const FRAME = /^\s+at (?:(.{1,300}?) \()?(\S+):(\d+):(\d+)\)?$/;

function textOf({ type, subtype, value, description, preview }: RemoteObject): string {
  if (subtype === 'error') return cut(String(description).split(/\n\s{4}at /)[0] ?? '');
  if (type === 'function') return `ƒ ${cut(String(description).split('\n')[0] ?? '', PREVIEWED_LENGTH)}`;
  const isItsDescription = subtype === 'node' || subtype === 'date' || subtype === 'regexp';
  return preview && !isItsDescription ? previewed(preview) : cut(description ?? String(value));
}

/** A handle is the object's session and its id there. */
export function loggedValue(object: RemoteObject, sessionId: string): LoggedValue {
  const { type, objectId } = object;
  return {
    type,
    text: type === 'string' ? `"${textOf(object)}"` : textOf(object),
    handle: objectId && type !== 'symbol' ? `${sessionId} ${objectId}` : undefined,
  };
}

/** An error knows where it was made, which says more than where it was logged or thrown again. */
function framesOf(error: RemoteObject | undefined): CallFrame[] | undefined {
  const lines = error?.subtype === 'error' ? String(error.description).slice(-LONGEST_TEXT).split('\n') : [];
  const frames = lines.flatMap((text) => {
    const [, functionName, url, line, column] = FRAME.exec(text) ?? [];
    return url ? { functionName, url, lineNumber: Number(line) - 1, columnNumber: Number(column) - 1 } : [];
  });
  return frames.length > 0 ? frames : undefined;
}

/** Fills in %s and its kin, as the Console standard says. Styles are left out. */
function formatted(args: RemoteObject[], sessionId: string): LoggedValue[] {
  const rest = args.slice(0, MOST_VALUES);
  const shown = (object: RemoteObject) =>
    object.type === 'string' ? { text: textOf(object) } : loggedValue(object, sessionId);
  const format = rest[0]?.type === 'string' && rest.length > 1 ? textOf(rest.shift() as RemoteObject) : '';
  const filled = format.split(/(%[sdifoOc%])/).flatMap((piece, index) => {
    if (index % 2 === 0) return piece ? { text: piece } : [];
    const object = piece === '%%' ? undefined : rest.shift();
    if (!object) return { text: piece === '%%' ? '%' : piece };
    if (piece === '%c') return [];
    if (piece === '%f') return { text: String(Number.parseFloat(textOf(object))) };
    return piece === '%d' || piece === '%i' ? { text: String(Number.parseInt(textOf(object), 10)) } : shown(object);
  });
  return [...filled, ...rest.flatMap((object) => [{ text: ' ' }, shown(object)]).slice(filled.length > 0 ? 0 : 1)];
}

const inWords = (values: LoggedValue[]) => ({
  text: cut(values.map(({ text }) => text).join('')),
  values: values.some(({ handle }) => handle) ? values : undefined,
});

const LEVELS: Record<string, ConsoleLine['level']> = {
  debug: 'debug',
  warning: 'warning',
  error: 'error',
  assert: 'error',
};
/** ext-apps writes one for every message, and the traffic has those. */
const OF_THE_BRIDGE = /^(Sending|Parsed) message/;
/** React says so, in development, of an error that a boundary caught. Others it reports as uncaught. */
const OF_RENDERING = /The above error occurred in/;

export function lineOfCall({ type, args, stackTrace }: ConsoleCall, sessionId: string): RawLine | undefined {
  if (type === 'endGroup' || (type === 'debug' && OF_THE_BRIDGE.test(String(args[0]?.value)))) return undefined;
  if (type === 'clear') return { kind: 'host', level: 'debug', text: 'The App cleared its console.', clears: true };
  const words = inWords([
    ...(type === 'assert' ? [{ text: 'Assertion failed: ' }] : []),
    ...formatted(args, sessionId),
  ]);
  const ofError = framesOf(args.find(({ subtype }) => subtype === 'error'));
  const level = LEVELS[type] ?? 'info';
  return {
    ...words,
    level,
    kind: level === 'error' && OF_RENDERING.test(words.text) ? 'exception' : 'console',
    frames: ofError ?? stackTrace?.callFrames,
    hasStack: ofError !== undefined || type === 'trace' || level === 'error' || level === 'warning',
  };
}

export function lineOfThrown({ text, exception, stackTrace, url, ...at }: Thrown, sessionId: string): RawLine {
  const lead = /^Uncaught( \(in promise\))?/.exec(text)?.[0] ?? 'Uncaught';
  return {
    ...inWords(exception ? [{ text: `${lead} ` }, loggedValue(exception, sessionId)] : [{ text }]),
    kind: 'exception',
    level: 'error',
    frames: framesOf(exception) ?? stackTrace?.callFrames ?? (url ? [{ lineNumber: 0, ...at, url }] : []),
    hasStack: true,
  };
}

/** A policy's report says the same, and more. */
const SAID_ELSEWHERE = /Content Security Policy|Electron Security Warning|net::ERR_BLOCKED_BY_CSP$/i;

/** What Chromium says of a load that failed, and the cause in our words. */
const LOAD_FAILURES: [said: RegExp, cause: string][] = [
  [/^Access to .+? at '(?<url>[^']+)'.* blocked by CORS policy: (?<why>.*)/s, 'CORS refused it. $<why>'],
  [/^Failed to load resource: the server responded with a status of (\d+).*/s, 'the server answered $1.'],
  [/^Failed to load module script: .*MIME type of "([^"]*)".*/s, 'it has the wrong type, "$1".'],
  [/^Refused to \w+ \w+ from '(?<url>[^']+)' because its MIME type \('([^']*)'\).*/s, 'it has the wrong type, "$2".'],
  [/^(?:WebSocket connection to '(?<url>[^']+)')?.*net::ERR_CONNECTION_REFUSED$/s, 'the connection was refused.'],
  [/^WebSocket connection to '(?<url>[^']+)' failed: ?(.*)/s, '$2'],
  [/^Failed to load resource: (.*)/s, '$1'],
];

export function lineOfEntry({ source, level, text: whole, url = '', stackTrace }: LogEntry): RawLine | undefined {
  if (source === 'worker' || level === 'verbose' || SAID_ELSEWHERE.test(whole)) return undefined;
  const [text, frames] = [cut(whole), stackTrace?.callFrames];
  const [said, cause = ''] = LOAD_FAILURES.find(([pattern]) => pattern.test(text)) ?? [];
  if (!said) return { kind: 'console', level: LEVELS[level] ?? 'info', text, frames };
  const address = said.exec(text)?.groups?.url ?? url;
  return {
    kind: 'failed-load',
    level: 'error',
    text: `${cut(address, 500)} did not load: ${text.replace(said, cause) || 'the connection failed.'}`,
    frames,
    address,
    isBare: text.endsWith('net::ERR_FAILED'),
    devOrigin: text.startsWith('Access to script') ? devOriginOf(address) : undefined,
  };
}
