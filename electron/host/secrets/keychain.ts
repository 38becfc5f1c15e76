import { messageOf } from '#shared/failure.ts';

const SERVICE = 'mcp-workbench';
/** Windows holds 2,560 bytes of UTF-16 in an entry, so a longer secret is stored in parts. */
const PART_LENGTH = 1000;

export interface CredentialEntry {
  getPassword(): Promise<string | null | undefined>;
  setPassword(password: string): Promise<void>;
  deleteCredential(): Promise<boolean>;
}

async function systemEntry(account: string): Promise<CredentialEntry> {
  const { AsyncEntry } = await import('@napi-rs/keyring');
  // Without this, Linux falls back to the kernel's keyring, which forgets.
  return new AsyncEntry(SERVICE, account, { linux: { store: 'secret-service' } });
}

/** Secrets in the system's credential store. Where there is none, they stay in memory. */
export class Keychain {
  /** Why the credential store cannot be used, once that is known. */
  problem?: string;
  private readonly memory = new Map<string, string>();

  constructor(
    /** Keeps data folders apart. */
    private readonly namespace: string,
    private readonly open = systemEntry,
  ) {}

  async isAvailable(): Promise<boolean> {
    await this.get('probe');
    return this.problem === undefined;
  }

  async get(key: string): Promise<string | undefined> {
    return this.memory.get(key) ?? this.attempt(() => this.read(key));
  }

  /** Says whether the secret outlives this process. */
  async set(key: string, value: string): Promise<boolean> {
    await this.attempt(() => this.write(key, value));
    if (this.problem === undefined) this.memory.delete(key);
    else this.memory.set(key, value);
    return this.problem === undefined;
  }

  async delete(key: string): Promise<void> {
    this.memory.delete(key);
    await this.attempt(() => this.deleteFrom(key, 0));
  }

  /** Tried afresh each time, since a keyring may be unlocked or started later. */
  private async attempt<Value>(work: () => Promise<Value>): Promise<Value | undefined> {
    try {
      const value = await work();
      this.problem = undefined;
      return value;
    } catch (error) {
      this.problem = messageOf(error);
      return undefined;
    }
  }

  private part(key: string, index: number): Promise<CredentialEntry> {
    return this.open(`${this.namespace}/${key}/${index}`);
  }

  /** Each part starts with "+" when another follows, and with "." when it is the last. */
  private async read(key: string): Promise<string | undefined> {
    let value = '';
    for (let index = 0; ; index++) {
      const part = await (await this.part(key, index)).getPassword();
      if (!part) return undefined;
      value += part.slice(1);
      if (!part.startsWith('+')) return value;
    }
  }

  private async write(key: string, value: string): Promise<void> {
    const parts = value.match(new RegExp(`.{1,${PART_LENGTH / 2}}`, 'gsu')) ?? [''];
    for (const [index, part] of parts.entries()) {
      await (await this.part(key, index)).setPassword((index < parts.length - 1 ? '+' : '.') + part);
    }
    await this.deleteFrom(key, parts.length);
  }

  private async deleteFrom(key: string, first: number): Promise<void> {
    for (let index = first; await (await this.part(key, index)).deleteCredential(); index++);
  }
}
