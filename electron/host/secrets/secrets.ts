import fs from 'node:fs';
import { unescape as percentDecoded } from 'node:querystring';
import QuickLRU from 'quick-lru';
import type { Definition } from '#shared/config/definition.ts';
import { MASK, mapSecrets } from '#shared/config/secrets.ts';
import { asObject, asString, type Json, mapJsonStrings, tryParseJson } from '#shared/json.ts';
import { Originals } from './originals.ts';
import {
  type Assigned,
  assignedIn,
  assignmentsTo,
  isCredentialName,
  isEveryday,
  looksGenerated,
  masked,
  mayBeCredentialName,
  type Span,
  Spellings,
  tokensIn,
  withoutScheme,
} from './recognising.ts';

/** Each secret costs a search of every text, and a server can print any number. */
const OVERHEARD_KEPT = 16;
/** PWD is a password in a connection string, and a folder in an environment. */
const WORKING_FOLDER = /^(OLD)?PWD=\/[^/]+\//;
const LONG_TEXT = 2 ** 16;
const USUAL_ASSIGNMENTS = assignmentsTo([]);

/** The places of the strings in valid JSON, quotes included. */
function* stringsIn(json: string): Generator<Span> {
  const isEscaped = (at: number) => {
    let first = at;
    while (json[first - 1] === '\\') first--;
    return (at - first) % 2 === 1;
  };
  for (let start = json.indexOf('"'), end = 0; start >= 0; start = json.indexOf('"', end + 1)) {
    end = json.indexOf('"', start + 1);
    while (isEscaped(end)) end = json.indexOf('"', end + 1);
    yield [start, end + 1];
  }
}

function isJson(text: string): boolean {
  try {
    return /^\s*["[{]/.test(text) && JSON.parse(text) !== undefined;
  } catch {
    return false;
  }
}

/**
 * The secrets of one server, or without a parent those of the whole workbench, and the only place that hides them.
 * Hiding makes a copy for an exit: storage, an export, a log, a project's file, a model or the screen.
 */
export class Secrets {
  readonly originals: Originals;
  private readonly known = new Map<string, Spellings>();
  /** What is hidden whichever server says it: what all inherit, and what cannot turn up by chance. */
  private readonly common: Map<string, Spellings>;
  private readonly overheard: QuickLRU<string, Spellings>;
  private readonly passwordFields = new Set<string>();
  private assignments = USUAL_ASSIGNMENTS;
  /** A long answer leaves by several exits in one turn. */
  private latest?: { text: string; hidden: string };

  constructor(private readonly parent?: Secrets) {
    this.originals = parent?.originals ?? new Originals();
    this.common = parent?.common ?? new Map();
    this.overheard = parent?.overheard ?? new QuickLRU({ maxSize: OVERHEARD_KEPT });
  }

  add(secret: string): void {
    // stderr is recorded by the line.
    const parts = secret.split(/[\r\n]+/);
    for (const part of parts.filter((text) => text.trim() !== '' && !text.includes(MASK))) {
      const spellings = (this.parent ?? this).known.get(part) ?? new Spellings(part);
      if (parts.length > 1 && spellings.isEveryday) continue;
      this.known.set(part, spellings);
      this.parent?.known.set(part, spellings);
      if (!this.parent || looksGenerated(part)) this.common.set(part, spellings);
    }
    this.latest = undefined;
  }

  addDefinition(definition: Definition): void {
    const written = JSON.stringify(definition);
    mapSecrets(definition, (secret, name) => {
      // Such as SSH_AUTH_SOCK, or the file that holds a key.
      const isPath = /^(\/|[a-z]:\\)/i.test(secret) && fs.existsSync(secret);
      // Such as TOKEN_KIND=word, or {"token": "word"} in an argument.
      const isData =
        isEveryday(secret) &&
        !isCredentialName(name) &&
        (!mayBeCredentialName(name) || written.includes(`\\"${name}\\"`));
      if (!isPath && !isData) for (const spelling of [secret, percentDecoded(secret)]) this.add(spelling);
      return secret;
    });
  }

  /** Learns what a server inherits, and might print. */
  addEnvironment(env: Record<string, string | undefined>): void {
    this.addDefinition({ transport: 'stdio', command: '', args: [], env: env as Record<string, string> });
  }

  /** Learns the names of the properties that a schema marks as passwords. */
  addSchema(schema: Json | undefined): void {
    if (typeof schema !== 'object' || schema === null) return;
    for (const [name, child] of Object.entries(schema)) {
      const { format, anyOf = [] } = asObject(child);
      const isPassword = format === 'password' || [anyOf].flat().some((one) => asObject(one).format === 'password');
      if (isPassword && !/^\d*$/.test(name) && !this.passwordFields.has(name))
        this.assignments = assignmentsTo(this.passwordFields.add(name));
      this.addSchema(child);
    }
  }

  /** Learns what is about to be sent as a password, which the server may repeat. */
  addArguments(json: string): void {
    for (const { value, isField } of assignedIn(json, this.assignments, this.isPassword))
      if (isField) this.add(asString(tryParseJson(`"${value}"`)) ?? value);
  }

  /** A copy in which only strings differ, or the value itself if it holds no secret. JSON in a string stays JSON. */
  readonly hide = <Value>(value: Value): Value =>
    mapJsonStrings(value as Json, (text, key) => this.hideValue(key, text, false)) as Value;

  /** While this stays the same, so does the copy of any value. */
  get revision(): string {
    return [this.known.size, this.common.size, this.passwordFields.size, ...this.overheard.keys()].join();
  }

  /** For what the user is still writing, where any value of a password field counts. Nothing is learnt from it. */
  readonly hideDraft = (text: string): string => this.hideText(text, true);

  private readonly isPassword = (name: string) => isCredentialName(name) || this.passwordFields.has(name);

  private readonly mayBeCredential = (name: string) => mayBeCredentialName(name) || this.passwordFields.has(name);

  private get all(): Spellings[] {
    const all = [...this.known.values()];
    for (const [secret, spellings] of this.common) if (!this.known.has(secret)) all.push(spellings);
    return this.overheard.size > 0 ? all.concat([...this.overheard.values()]) : all;
  }

  /** How much of a value is a credential. Its name alone does not make it one. */
  private credentialLength(
    { name, value, isField, onward = value }: Omit<Assigned, 'start'>,
    isDraft: boolean,
  ): number {
    if (WORKING_FOLDER.test(`${name}=${value}`)) return 0;
    const isPassword = this.isPassword(name);
    if (isPassword && isDraft && isField) return value.length;
    if (!looksGenerated(value, isPassword ? 6 : undefined))
      return Math.max(0, ...this.all.map((secret) => (secret.isEveryday ? secret.lengthIn(onward) : 0)));
    if (!isDraft && looksGenerated(value) && !this.overheard.has(value))
      this.overheard.set(value, new Spellings(value));
    return value.length;
  }

  private spansIn(text: string, isDraft: boolean): Span[] {
    let spans = tokensIn(text);
    for (const place of assignedIn(text, this.assignments, this.mayBeCredential)) {
      const length = this.credentialLength(place, isDraft);
      if (length > 0) spans.push([place.start, place.start + length]);
    }
    for (const secret of this.all) if (!secret.isEveryday) spans = spans.concat(secret.spansIn(text));
    return spans.sort(([a], [b]) => a - b);
  }

  private hideValue(name: string, text: string, isDraft: boolean): string {
    const value = name !== '' && this.mayBeCredential(name) && !isJson(text) ? withoutScheme(text) : '';
    const isCredential =
      value !== '' && this.credentialLength({ name, value, isField: true }, isDraft) === value.length;
    if (isCredential) return text.slice(0, -value.length) + MASK;
    if (text.length < LONG_TEXT || isDraft) return this.hideText(text, isDraft);
    if (this.latest?.text === text) return this.latest.hidden;
    const hidden = this.hideText(text, false);
    this.latest = { text, hidden };
    setImmediate(() => (this.latest = undefined));
    return hidden;
  }

  private hideText(text: string, isDraft: boolean): string {
    const spans = this.spansIn(text, isDraft);
    if (spans.length === 0) return text;
    return isJson(text) ? this.hideInJson(text, spans, isDraft) : masked(text, spans);
  }

  /** Rewrites only the string values in which something was found, and leaves every other byte. */
  private hideInJson(json: string, spans: Span[], isDraft: boolean): string {
    const colon = /\s*:/y;
    let [result, copied, next, name] = ['', 0, 0, ''];
    for (const [start, end] of stringsIn(json)) {
      while ((spans[next]?.[1] ?? Infinity) <= start) next++;
      colon.lastIndex = end;
      if (colon.test(json)) name = json.slice(start + 1, end - 1);
      else if ((spans[next]?.[0] ?? Infinity) < end) {
        const value: string = JSON.parse(json.slice(start, end));
        const hidden = this.hideValue(name, value, isDraft);
        if (hidden === value) continue;
        result += json.slice(copied, start) + JSON.stringify(hidden);
        copied = end;
      }
    }
    return result + json.slice(copied);
  }
}
