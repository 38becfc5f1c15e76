import fs from 'node:fs';
import path from 'node:path';
import type { AuthorizationServerMetadata, DpopSession, OAuthTokens } from '@modelcontextprotocol/client';
import { codeOf, Fault } from '#shared/failure.ts';
import { asObject, asString, type JsonObject, tryParseJson } from '#shared/json.ts';
import type { Account, Registration } from '#shared/sign-in.ts';
import type { Keychain } from '../secrets/keychain.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { Vault } from '../secrets/vault.ts';
import type { HostServices } from '../services.ts';
import type { StateFile } from '../storage/state-file.ts';
import type { Client } from './client-authentication.ts';
import type { Reach } from './oauth-http.ts';

const LOCK = { realpath: false, stale: 10_000, retries: { retries: 400, factor: 1, minTimeout: 100 } };

/** All that it takes to use, refresh and revoke a token, so that none of that depends on what a server says later. */
export interface Grant {
  tokens: OAuthTokens;
  client?: Client;
  /** The `scope` parameter, which may differ from what was granted. */
  askedScope?: string;
  metadata?: AuthorizationServerMetadata;
  /** The `resource` parameter, if one was sent. */
  resource?: string;
  reach: Reach;
  dpopKey?: { privateJwk: object; thumbprint: string };
}

export interface Credential extends Grant {
  account: Account;
  dpop?: DpopSession;
}

/** The header and the claims of a token, if it is a JWT. Its signature is not checked. */
export function decodeToken(token = ''): { header: JsonObject; claims: JsonObject } | undefined {
  const [header, claims] = token.split('.').map((part) => tryParseJson(Buffer.from(part, 'base64url').toString()));
  return header && claims ? { header: asObject(header), claims: asObject(claims) } : undefined;
}

/** The sign-ins and client registrations that the window and the command line share. */
export class Accounts {
  readonly registrations: Vault<Registration>;
  readonly vault: Vault<Account>;
  private readonly loaded = new Map<string, Credential>();
  private readonly queues = new Map<string, Promise<unknown>>();
  private readonly withheld = new Set<string>();

  constructor(
    keychain: Keychain,
    files: { accounts: StateFile<Account>; registrations: StateFile<Registration> },
    private readonly secrets: Secrets,
    private readonly services: Pick<HostServices, 'publish' | 'dataFolder'>,
  ) {
    this.vault = new Vault(keychain, files.accounts, () => this.publish());
    this.registrations = new Vault(
      keychain,
      files.registrations,
      () => this.publish(),
      ({ hasSecret }) => hasSecret === true,
    );
  }

  publish(): void {
    this.services.publish({ accounts: this.vault.list(), registrations: this.registrations.list() });
  }

  /** The tokens as they are now, which another process may have changed. */
  async credential(id: string): Promise<Credential | undefined> {
    if (this.withheld.has(id)) return undefined;
    return this.cached(id) ?? (this.vault.find(id) && this.exclusively(id, async (credential) => credential));
  }

  async required(id: string): Promise<Credential> {
    const credential = await this.credential(id);
    if (!credential) throw new Fault('sign-in', 'The keychain no longer holds the tokens of this sign-in.');
    return credential;
  }

  /** One at a time, in all processes: a refresh token that rotates may be used only once. */
  exclusively<Value>(id: string, work: (credential: Credential | undefined) => Promise<Value>): Promise<Value> {
    const locked = async () => {
      const release = await this.lock(id);
      try {
        return await work(this.cached(id) ?? (await this.load(id)));
      } finally {
        await release();
      }
    };
    const turn = (this.queues.get(id) ?? Promise.resolve()).then(locked, locked);
    this.queues.set(id, turn);
    return turn;
  }

  /** As `exclusively`, and from now until the work ends no request gets these tokens. */
  withholding<Value>(id: string, work: (credential: Credential | undefined) => Promise<Value>): Promise<Value> {
    this.withheld.add(id);
    return this.exclusively(id, work).finally(() => this.withheld.delete(id));
  }

  /** To be called within `exclusively`. `servers` are added to those that the account has by then. */
  async save(
    facts: Omit<Account, 'revision' | 'canRefresh'>,
    { tokens, client, askedScope, metadata, resource, reach, dpopKey }: Grant,
  ): Promise<Credential> {
    const { email, preferred_username, sub } = decodeToken(tokens.id_token ?? tokens.access_token)?.claims ?? {};
    const account: Account = {
      ...facts,
      clientId: client?.client_id,
      user: asString(email ?? preferred_username ?? sub) ?? facts.user,
      scope: tokens.scope ?? facts.scope,
      expiresAt: tokens.expires_in ? Date.now() + tokens.expires_in * 1000 : undefined,
      canRefresh: tokens.refresh_token !== undefined,
      refusal: undefined,
      revision: crypto.randomUUID(),
    };
    const grant = { tokens, client, askedScope, metadata, resource, reach, dpopKey };
    await this.vault.store(account.id, JSON.stringify(grant), (earlier) => ({
      ...account,
      servers: { ...earlier?.servers, ...facts.servers },
    }));
    return this.adopt(this.vault.find(account.id) ?? account, grant);
  }

  change(id: string, change: (account: Account) => Partial<Account>): void {
    this.vault.describe(id, (account) => account && { ...account, ...change(account) });
  }

  private cached(id: string): Credential | undefined {
    const [account, credential] = [this.vault.find(id), this.loaded.get(id)];
    return account && credential?.account.revision === account.revision ? { ...credential, account } : undefined;
  }

  private async load(id: string): Promise<Credential | undefined> {
    const account = this.vault.find(id);
    const grant = tryParseJson((await this.vault.secret(id)) ?? '') as Grant | undefined;
    return account && grant && this.adopt(account, grant);
  }

  private async adopt(account: Account, grant: Grant): Promise<Credential> {
    const { tokens, client, dpopKey } = grant;
    for (const secret of [tokens.access_token, tokens.refresh_token, tokens.id_token, client?.client_secret])
      this.secrets.add(secret ?? '');
    const dpop = dpopKey && (await (await import('./client-authentication.ts')).dpopSession(dpopKey));
    const credential = { ...grant, account, dpop };
    this.loaded.set(account.id, credential);
    return credential;
  }

  private async lock(id: string): Promise<() => Promise<void>> {
    const folder = path.join(this.services.dataFolder, 'locks');
    const { lock }: typeof import('proper-lockfile') = require('proper-lockfile');
    try {
      fs.mkdirSync(folder, { recursive: true });
      const release = await lock(path.join(folder, id), { ...LOCK, onCompromised: () => {} });
      return () => release().catch(() => {});
    } catch (error) {
      if (codeOf(error) === 'ELOCKED') throw new Fault('sign-in', 'Another process is still refreshing this sign-in.');
      // In a data folder that cannot be written, no other process learns of these tokens.
      return async () => {};
    }
  }
}
