import { MASK, mapSecretArguments } from '#shared/config/secrets.ts';
import { asString, tryParseJson } from '#shared/json.ts';

/** Shorter values, such as "true" or "1", would blank out ordinary text. */
const SHORTEST_SECRET = 6;

const INHERITED_SECRET = /(^|_)(TOKEN|SECRET|PASSWORD|(API|ACCESS|SECRET|PRIVATE)_?KEY)$/i;

const escaped = (text: string) => JSON.stringify(text).slice(1, -1);
// Python and PHP escape more than JSON needs.
const asciiEscaped = (text: string) =>
  escaped(text).replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Replaces every secret that the host knows of, in each spelling that it may travel in. */
export class Masker {
  private spellings: string[] = [];

  add(secret: string): void {
    if (secret.length < SHORTEST_SECRET || this.spellings.includes(secret)) return;
    const inJson = [escaped(secret), asciiEscaped(secret), escaped(secret).replaceAll('/', '\\/')];
    const inUrl = [
      new URLSearchParams({ s: secret }).toString().slice(2),
      encodeURIComponent(Buffer.from(secret).toString()),
    ];
    // stderr is recorded by the line, so the lines of a key are secrets too.
    const lines = secret.split(/\r?\n/).filter((line) => line.length >= SHORTEST_SECRET);
    const all = new Set([...this.spellings, secret, ...inJson, ...inJson.map(escaped), ...inUrl, ...lines]);
    this.spellings = [...all].sort((a, b) => b.length - a.length);
  }

  /** Learns the tokens that a server inherits, and might print. */
  addEnvironment(env: Record<string, string | undefined>): void {
    for (const [name, value = ''] of Object.entries(env)) {
      if (INHERITED_SECRET.test(name) && !/^[/~]/.test(value)) this.add(value);
    }
  }

  /** Learns the values of arguments such as "password". */
  addArguments(json: string): void {
    mapSecretArguments(json, (value) => {
      this.add(asString(tryParseJson(`"${value}"`)) ?? value);
      return value;
    });
  }

  readonly mask = (text: string): string =>
    this.spellings.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);

  /** Masks each string in a small value. */
  maskAll<Value>(value: Value): Value {
    if (this.spellings.length === 0 || value === undefined) return value;
    return JSON.parse(JSON.stringify(value), (_, item) => (typeof item === 'string' ? this.mask(item) : item));
  }
}
