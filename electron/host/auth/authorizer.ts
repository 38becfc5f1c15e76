import { isDpopNonceChallenge } from '@modelcontextprotocol/client';
import type { RemoteDefinition } from '#shared/config/definition.ts';
import { Cancelled, Fault } from '#shared/failure.ts';
import { asString } from '#shared/json.ts';
import { isLoopbackAddress } from '#shared/links.ts';
import type { HttpRecord } from '#shared/sign-in.ts';
import type { Endpoint } from '../transports/endpoint.ts';
import type { Exchange, ProtectedRequest } from '../transports/http-client.ts';
import { type Credential, decodeToken } from './accounts.ts';
import { type Challenge, demandsIn, RESULT_CHALLENGE } from './challenge.ts';
import { bareExchange, maskOAuth, type Reach, requestRecord, responseHead } from './oauth-http.ts';
import { hasScopes } from './scopes.ts';
import { accountIdOf, type ServerSignIn } from './server-sign-in.ts';

/** "newer" is a token that another request or process has got meanwhile. */
type Remedy = 'newer' | 'refresh' | 'sign-in' | 'step-up';

function refusalHint({ status, scope }: Challenge, { account, tokens }: Credential): string {
  if (status === 403)
    return `The server wants ${scope ?? 'more scopes'}, and the provider granted ${account.scope ?? 'none'}. Check what this client and user may have.`;
  const { aud, iss } = decodeToken(tokens.access_token)?.claims ?? {};
  if (aud !== undefined && ![aud].flat().includes(account.resource))
    return `The token's audience is ${JSON.stringify(aud)}, not ${account.resource}. The provider should honour the resource parameter.`;
  return `Check how the server validates a token from ${asString(iss) ?? account.issuer}: its issuer, audience, keys and clock.`;
}

/** Puts a token on the requests of one connection, and gets a new one when the server refuses it. */
export class Authorizer {
  /** A sign-in that needs a person fails, and asks nobody. */
  isUnattended = false;
  private readonly accountId: string;
  private readonly reach: Reach;
  private readonly life = new AbortController();
  /** The tokens whose refresh was refused, which is not asked for again at every request. */
  private unrenewable?: string;
  /** The tokens that were fetched because a result asked. If the next one asks too, a refresh is no remedy. */
  private renewedForResult?: string;

  constructor(
    private readonly signIn: ServerSignIn,
    private readonly definition: RemoteDefinition,
    private readonly endpoint: Endpoint,
  ) {
    const { url, socketPath, tls } = endpoint;
    const { issuer, metadataUrl, idpIssuer } = definition.oauth ?? {};
    this.accountId = accountIdOf(definition);
    this.reach = {
      origin: url.origin,
      socketPath,
      tls,
      allowsLoopback: [url.href, issuer, metadataUrl, idpIssuer].some(isLoopbackAddress),
    };
    signIn.authorizer = this;
  }

  close(): void {
    this.life.abort(new Cancelled());
  }

  /** A refused request was not processed, so it goes again: after one refresh, one sign-in and one step up at most. */
  async send(request: ProtectedRequest): Promise<Exchange> {
    const { signIn } = this;
    const tried = new Set<Remedy>();
    let credential = await this.usable();
    for (;;) {
      const { exchange, record } = await this.attempt(request, credential);
      const { response } = exchange;
      const said = response.ok ? {} : demandsIn(response.headers.get('www-authenticate') ?? '');
      const isRefused =
        response.status === 401 ||
        (response.status === 403 &&
          (said.error === 'insufficient_scope' || (!credential && !!said.resourceMetadataUrl)));
      const isForced = signIn.isWanted && response.ok && !credential;
      if (request.isOptional) return exchange;
      if (!isRefused && !isForced) {
        if (credential) await this.conclude(record);
        return exchange;
      }
      if (isForced) await response.body?.cancel();
      const demands = isForced ? { ...signIn.lastChallenge, isInResult: false } : said;
      const challenge = { ...demands, status: response.status, exchange: record() };
      signIn.lastChallenge = challenge;
      credential = await request.withClocksStopped(this.replace(credential, challenge, tried, request.isByUser));
      if (request.isAbandoned()) throw new Cancelled();
    }
  }

  /** Gets a new token because a tool's result asked for one. That call was processed, so nothing is sent again. */
  async answerResult(header: string): Promise<void> {
    const { signIn } = this;
    const held = await this.usable();
    const said = demandsIn(header);
    const lacksScope = said.error === 'insufficient_scope' || (held && !hasScopes(held.account.scope, said.scope));
    const responseBody = maskOAuth(JSON.stringify({ [RESULT_CHALLENGE]: header }), signIn.parts.secrets);
    const exchange = { ...bareExchange('POST', this.endpoint.url.href), responseBody };
    const challenge = { ...said, status: lacksScope ? 403 : 401, isInResult: true, exchange };
    signIn.lastChallenge = challenge;
    const tried = new Set<Remedy>(held && held.account.revision === this.renewedForResult ? ['refresh'] : []);
    this.renewedForResult = (await this.replace(held, challenge, tried, true)).account.revision;
    const { accounts, services } = signIn.parts;
    if (!services.isAttended && !accounts.vault.isLasting(this.accountId))
      throw new Fault('sign-in', 'There is no keychain, so the token ends with this command.', {
        hint: 'Unlock or start one, and run this again. The call was not sent a second time.',
      });
  }

  private async replace(
    refused: Credential | undefined,
    challenge: Challenge,
    tried: Set<Remedy>,
    isByUser: boolean,
  ): Promise<Credential> {
    const latest = tried.has('newer') ? undefined : await this.usable();
    const isNewer = latest && latest.account.revision !== refused?.account.revision;
    const mayRefresh = refused?.account.canRefresh && tried.size === 0;
    const needsScopes = challenge.status === 403 && refused;
    const remedy = isNewer ? 'newer' : needsScopes ? 'step-up' : mayRefresh ? 'refresh' : 'sign-in';
    if (refused && tried.has(remedy)) return this.refuse(challenge, refused);
    tried.add(remedy);
    if (isNewer) return latest;
    const refreshed = remedy === 'refresh' && refused && (await this.refresh(refused));
    if (refreshed) return refreshed;
    if (remedy === 'refresh') tried.add('sign-in');
    return this.signInAnew(challenge, refused, isByUser);
  }

  /** The stored tokens, if this server may use them, and fresh ones if they have expired. */
  private async usable(): Promise<Credential | undefined> {
    const { accounts } = this.signIn.parts;
    const entry = this.signIn.parts.entry();
    const credential = this.signIn.isWanted ? undefined : await accounts.credential(this.accountId);
    if (!credential) return undefined;
    const { servers, expiresAt = Infinity } = credential.account;
    if (servers[entry.id]?.isAllowed === false) return undefined;
    if (!servers[entry.id])
      accounts.change(this.accountId, (account) => ({ servers: { ...this.asUser(), ...account.servers } }));
    return expiresAt > Date.now() ? credential : this.refresh(credential);
  }

  private asUser() {
    const { id, name } = this.signIn.parts.entry();
    return { [id]: { name, isAllowed: true } };
  }

  private async attempt({ url, init, send }: ProtectedRequest, credential: Credential | undefined) {
    const { secrets } = this.signIn.parts;
    const method = init.method ?? 'GET';
    const headers = new Headers(init.headers);
    const { access_token: accessToken, token_type = '' } = credential?.tokens ?? {};
    const dpop = /^dpop$/i.test(token_type) ? credential?.dpop : undefined;
    const once = async () => {
      if (accessToken) headers.set('authorization', `${dpop ? 'DPoP' : 'Bearer'} ${accessToken}`);
      if (dpop) headers.set('dpop', await dpop.buildProof({ htm: method, htu: url, accessToken }));
      const exchange = await send({ ...init, headers });
      dpop?.observeNonce(exchange.response, url);
      return exchange;
    };
    const first = await once();
    const exchange = dpop && isDpopNonceChallenge(first.response) ? await once() : first;
    const record = (): HttpRecord => ({
      ...requestRecord(url, { ...init, headers }, secrets),
      responseHead: responseHead(exchange.response),
      responseBody: exchange.errorBody && maskOAuth(exchange.errorBody, secrets),
    });
    return { exchange, record };
  }

  private async refresh(credential: Credential): Promise<Credential | undefined> {
    const { signIn } = this;
    const { revision } = credential.account;
    if (revision === this.unrenewable) return undefined;
    const fresh = await (await import('./renewal.ts')).refresh(signIn.parts.accounts, credential, await signIn.trace());
    if (!fresh) this.unrenewable = revision;
    return fresh;
  }

  private signInAnew(challenge: Challenge, refused: Credential | undefined, isByUser: boolean): Promise<Credential> {
    const { signIn } = this;
    const { accounts, secrets, services, settings } = signIn.parts;
    const entry = signIn.parts.entry();
    return signIn.single(this.life.signal, async (trace, signal) => {
      const known = accounts.vault.find(this.accountId);
      const earlier = known?.servers[entry.id]?.isAllowed && !signIn.isWanted ? known : refused?.account;
      // The command line decides for itself whether anyone is there.
      const isAsked = services.isAttended && signIn.isWanted;
      const isPresent = !this.isUnattended && (isByUser || !services.isAttended);
      const user = isAsked ? 'asked' : isPresent ? 'present' : 'absent';
      const parts = { accounts, secrets, services, settings: settings(), flaws: signIn.flaws, trace, signal };
      const target = { serverName: entry.name, url: this.endpoint.url, options: this.definition.oauth ?? {} };
      const flow = await import('./flow.ts');
      const { facts, ...grant } = await flow.signIn({
        ...parts,
        ...target,
        reach: this.reach,
        challenge,
        earlier,
        user,
      });
      const id = this.accountId;
      const credential = await accounts.exclusively(id, () =>
        accounts.save({ ...facts, id, servers: this.asUser() }, grant),
      );
      await trace.pauseBefore('call', signal);
      return credential;
    });
  }

  /** The last step of a sign-in: the server took the token. */
  private async conclude(record: () => HttpRecord): Promise<void> {
    const { signIn } = this;
    if (!signIn.settle(true)) return;
    await (await signIn.trace()).run('call', this.reach, undefined, async ({ show, say }) => {
      show(record());
      say('The server took the token.');
    });
  }

  private async refuse(challenge: Challenge, credential: Credential): Promise<never> {
    const { status, error, errorDescription, exchange } = challenge;
    const { signIn } = this;
    signIn.settle(false);
    return (await signIn.trace()).run('call', this.reach, undefined, async ({ show }) => {
      show(exchange);
      const said = [`HTTP ${status}`, error, errorDescription].filter(Boolean).join(', ');
      throw new Fault('sign-in', `The server refused a token that was just issued (${said}).`, {
        hint: refusalHint(challenge, credential),
      });
    });
  }
}
