import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import { decodeProtectedHeader, jwtVerify } from 'jose';
import { describe, expect, onTestFinished, test } from 'vitest';
import { describeFlaw } from '#shared/sign-in.ts';
import { places, textOf } from '../../../e2e/support/direct-host.ts';
import { freePort } from '../../../e2e/support/processes.ts';
import { startProtectedServer } from '../../../e2e/support/protected-server.ts';
import { removeServer } from '../editing/editing.ts';
import { refreshAccount, signOut } from '../servers/account-actions.ts';

const WELL_KNOWN = '/.well-known/oauth-authorization-server';
const send = () => ({ verdict: 'send' });

/** A host whose user agrees to sign in, and whose browser follows the provider's redirect. */
async function signingIn(flaw = '', options = {}, openBrowser = async (url) => void (await fetch(url))) {
  const provider = await startProtectedServer(flaw);
  onTestFinished(provider.stop);
  const oauth = typeof options === 'function' ? options(provider) : options;
  const place = places();
  place.configure({ notes: { url: provider.url, oauth }, twin: { url: provider.url, oauth: { scopes: ['twin'] } } });
  const host = place.open({ openBrowser });
  host.answers.keychain.open = () => Promise.reject(new Error('Tokens stay in memory here.'));
  host.user['sign-in'] = send;
  const server = host.servers.named('notes');
  const view = () => host.state.signIns[server.entry.id];
  return {
    provider,
    place,
    host,
    server,
    view,
    signIn: (how) => server.signIn.begin(server, how),
    steps: () => view().steps.map(({ name, status }) => `${name} ${status}`),
    account: () => host.accounts.vault.list()[0],
    expire: () => host.accounts.change(host.accounts.vault.list()[0].id, () => ({ expiresAt: 1 })),
  };
}

const failureIn = (signingIn) =>
  signingIn.then(
    () => undefined,
    ({ failure }) => failure,
  );
const refreshes = (provider) => provider.sentTo('/token').filter(({ refresh_token }) => refresh_token);
const onRefresh = (provider, answer) => {
  provider.answers['/token'] = (asked) => (asked.refresh_token ? answer(asked) : undefined);
};

describe('the redirect address', () => {
  test('is the configured one, for registration, the browser and the token', async () => {
    const redirectUri = `http://localhost:${await freePort()}/oauth/callback`;
    const { provider, host, signIn } = await signingIn('', { redirectUri });
    await signIn();
    const sent = ['/authorize', '/token'].map((path) => provider.sentTo(path)[0].redirect_uri);
    expect([...sent, host.accounts.registrations.list()[0].redirectUri]).toEqual(Array(3).fill(redirectUri));
  });

  test('is kept with a typed client, which may be entered where registration is refused', async () => {
    const redirectUri = `http://localhost:${await freePort()}/callback`;
    const { provider, host, signIn, view } = await signingIn('registration refused');
    await expect(signIn()).rejects.toThrow('invalid_redirect_uri');
    expect(view().canEnterClient).toBe(true);
    host.user.client = () => ({ verdict: 'client', clientId: 'fixed', clientSecret: '', redirectUri });
    await signIn({ isClientWanted: true });
    await signIn();
    expect(provider.sentTo('/authorize').map(({ redirect_uri }) => redirect_uri)).toEqual([redirectUri, redirectUri]);
    expect(host.asked.filter(({ kind }) => kind === 'client')).toHaveLength(1);
  });
});

describe('metadata', () => {
  test('is read at metadataUrl, and what is registered there is not kept under the issuer that it claims', async () => {
    const elsewhere = await startProtectedServer();
    onTestFinished(elsewhere.stop);
    const metadataUrl = `${elsewhere.origin}/static.json`;
    const { provider, host, signIn } = await signingIn('', { metadataUrl });
    expect((await failureIn(signIn())).message).toContain(`There is no metadata at ${metadataUrl}`);
    elsewhere.answers['/static.json'] = () => [200, provider.metadata()];
    await signIn();
    expect(provider.count(WELL_KNOWN)).toBe(0);
    expect(host.accounts.registrations.list()).toMatchObject([{ issuer: metadataUrl }]);
  });

  test('of OpenID Connect is found behind a redirect, and its revocation endpoint is used', async () => {
    const { provider, host, signIn, account } = await signingIn();
    provider.answers = {
      [WELL_KNOWN]: () => [404, ''],
      '/.well-known/openid-configuration': () => [301, '', { location: '/openid' }],
      '/openid': () => [200, { ...provider.metadata(), revocation_endpoint: `${provider.origin}/revoke` }],
      '/revoke': () => [200, ''],
    };
    await signIn();
    expect(await signOut(host, account().id)).toBeUndefined();
    expect(provider.sentTo('/revoke')).toHaveLength(2);
  });
});

describe("a provider's flaw", () => {
  async function withTenantDropped(options) {
    const made = await signingIn('', options);
    const { provider } = made;
    provider.resource.authorization_servers = [`${provider.origin}/tenant`];
    provider.answers[`${WELL_KNOWN}/tenant`] = () => [200, provider.metadata()];
    return made;
  }

  test('is named, and passed once accepted: for that server, and for as long as it is the same', async () => {
    const { provider, place, host, server, signIn, view, account } = await withTenantDropped();
    provider.provider.code_challenge_methods_supported = ['plain'];
    expect((await failureIn(signIn())).message).toMatch(/The issuer is .* but .*tenant" was expected.*not list S256/);
    expect(view().steps.at(-1).faultyFields).toEqual(['issuer', 'code_challenge_methods_supported']);
    expect(provider.count('/register')).toBe(0);
    await server.signIn.acceptFlaws(view().flaws.map(describeFlaw));
    await signIn();
    expect(provider.sentTo('/authorize')[0].code_challenge_method).toBe('S256');
    expect(account().issuer).toBe(`${provider.origin}/tenant`);
    expect(place.open().servers.named('notes').signIn.flaws.accepted()).toHaveLength(2);

    const twin = host.servers.named('twin');
    await expect(twin.signIn.begin(twin)).rejects.toThrow('was expected');
    provider.provider.issuer = 'https://other.invalid';
    await expect(signIn()).rejects.toThrow('other.invalid');
    expect(view().flaws).toMatchObject([{ kind: 'wrong-issuer' }]);
    await removeServer(host, server.entry.id);
    expect(server.signIn.flaws.accepted()).toEqual([]);
  });

  test("is not passed by anything in a project's file", async () => {
    const { signIn } = await withTenantDropped(({ origin }) => ({
      issuer: `${origin}/tenant`,
      metadataUrl: origin + WELL_KNOWN,
      accept: ['wrong-issuer'],
    }));
    await expect(signIn()).rejects.toThrow('was expected');
  });
});

test('offline_access, which the workbench adds, is left out where this user may not have it', async () => {
  const { provider, signIn, account } = await signingIn();
  provider.provider.scopes_supported = ['read', 'offline_access'];
  const refusal = { error: 'not_allowed', error_description: 'Offline tokens not allowed for the user or client' };
  provider.answers['/token'] = () => (provider.count('/token') === 1 ? [400, refusal] : undefined);
  await signIn();
  const asked = provider.sentTo('/authorize').map(({ scope, prompt }) => [scope, prompt]);
  expect(asked).toEqual([
    ['read offline_access', 'consent'],
    ['read', undefined],
  ]);
  expect([account().scope, provider.count('/register')]).toEqual(['read', 1]);
});

describe('a refresh', () => {
  test('repeats its scope, and goes without where that is refused', async () => {
    const { provider, host, signIn, account } = await signingIn();
    await signIn();
    await refreshAccount(host, account().id);
    onRefresh(
      provider,
      ({ scope }) => scope && [400, { error: 'invalid_request', error_description: 'No scope here' }],
    );
    await refreshAccount(host, account().id);
    expect(refreshes(provider).map(({ scope }) => scope)).toEqual(['read', 'read', undefined]);
    expect(account()).toMatchObject({ scope: 'read', refusal: undefined });
  });

  test('that is refused keeps the account, says why, and can be tried again', async () => {
    const { provider, host, signIn, account } = await signingIn();
    await signIn();
    onRefresh(provider, () => [400, { error: 'invalid_request', error_description: 'Not today.' }]);
    await refreshAccount(host, account().id);
    expect(account().refusal.message).toBe('Refresh: The provider answered invalid_request: Not today.');
    provider.answers = {};
    await refreshAccount(host, account().id);
    expect([account().refusal, refreshes(provider).length]).toEqual([undefined, 2]);
  });

  test.each(['expired', 'refused'])('of a revoked session stays red, when the token has %s', async (how) => {
    const { provider, host, server, signIn, steps, expire } = await signingIn();
    await signIn();
    await host.call('read');
    onRefresh(provider, () => [400, { error: 'invalid_grant' }]);
    if (how === 'expired') expire();
    else provider.tokens.clear();
    for (const _ of [1, 2]) await expect(server.restart()).rejects.toThrow('wants you to sign in');
    expect(steps()).toEqual(['refresh error', 'challenge ok', 'resource ok', 'issuer ok']);
    expect([server.signIn.status, refreshes(provider).length]).toEqual(['needed', 1]);
  });
});

test('Entra is not told to prompt for consent, and a refresh repeats what was asked for', async () => {
  const scopes = ['api://notes/.default'];
  const opened = [];
  const oauth = { preset: 'entra', clientId: 'fixed', scopes };
  const { provider, host, signIn, account } = await signingIn('', oauth, async (url) => {
    opened.push(new URL(url));
    const { redirect_uri, state } = Object.fromEntries(opened[0].searchParams);
    await fetch(`${redirect_uri}?code=given&state=${state}`);
  });
  const forms = [];
  provider.tokens.set('from-entra', 'read');
  const { fetch: reach } = host.network;
  host.network.fetch = async (url, init, route) => {
    if (url.origin === provider.origin) return reach.call(host.network, url, init, route);
    forms.push(Object.fromEntries(new URLSearchParams(init.body)));
    const scope = 'api://notes/read api://notes/.default';
    return Response.json({ access_token: 'from-entra', token_type: 'Bearer', refresh_token: 'again', scope });
  };
  await signIn();
  await refreshAccount(host, account().id);
  expect([opened[0].host, opened[0].searchParams.has('prompt')]).toEqual(['login.microsoftonline.com', false]);
  expect(forms[1]).toMatchObject({ grant_type: 'refresh_token', scope: 'api://notes/.default offline_access' });
});

describe('a client', () => {
  const secret = 'p+ss w%41rd:/&=é';
  const basicOf = ({ headers }) => Buffer.from(headers.authorization.slice(6), 'base64').toString();

  test('form-encodes its Basic secret wherever it sends it', async () => {
    const { provider, host, signIn, account } = await signingIn('', { clientId: 'fixed', clientSecret: secret });
    provider.provider.revocation_endpoint = `${provider.origin}/revoke`;
    provider.answers['/revoke'] = () => [200, ''];
    await signIn();
    await refreshAccount(host, account().id);
    await signOut(host, account().id);
    const sent = [...provider.sentTo('/token'), ...provider.sentTo('/revoke')].map(basicOf);
    expect(sent).toEqual(Array(4).fill('fixed:p%2Bss%20w%2541rd%3A%2F%26%3D%C3%A9'));
  });

  test('still signs in where the provider does not decode it, and says so', async () => {
    const oauth = { grant: 'client_credentials', clientId: 'fixed', clientSecret: secret };
    const { provider, signIn, view } = await signingIn('', oauth);
    provider.answers['/token'] = (asked) =>
      basicOf(asked) === `fixed:${secret}` ? undefined : [401, { error: 'invalid_client' }];
    await signIn();
    expect(view().steps.find(({ name }) => name === 'token').warnings).toEqual([expect.stringContaining('encoding')]);
  });

  test.each([
    [undefined, ''],
    ['token_endpoint', '/token'],
  ])('signs with its key ID for the audience %s, also to revoke', async (assertionAudience, path) => {
    const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const signing = { privateKeyFile: 'key.pem', keyId: 'second', assertionAudience };
    const made = await signingIn('', { grant: 'client_credentials', clientId: 'fixed', ...signing });
    const { provider, place, host, signIn, account } = made;
    fs.writeFileSync(`${place.project}/key.pem`, privateKey.export({ type: 'sec1', format: 'pem' }));
    provider.provider.revocation_endpoint = `${provider.origin}/revoke`;
    await signIn();
    await signOut(host, account().id);
    for (const { client_assertion } of [provider.sentTo('/token')[0], provider.sentTo('/revoke')[0]]) {
      await jwtVerify(client_assertion, publicKey, { issuer: 'fixed', audience: provider.origin + path });
      expect(decodeProtectedHeader(client_assertion)).toMatchObject({ alg: 'ES256', kid: 'second' });
    }
  });
});

test('a result that asks for a sign-in gets one, or a refresh, and its call is never sent again', async () => {
  const { provider, host } = await signingIn('asks in results');
  for (const [tool, scopes] of Object.entries({ read: 'read', write: 'read write' })) {
    const asking = await host.call(tool);
    expect(asking.run.failure).toMatchObject({ side: 'sign-in', message: expect.stringContaining('signed in now') });
    expect([textOf(asking), provider.count(`refused ${tool}`), provider.count(`called ${tool}`)]).toEqual([
      'Sign in first.',
      1,
      0,
    ]);
    expect(textOf(await host.call(tool))).toBe(`scopes ${scopes}`);
  }
  const connected = await signingIn('asks in results');
  await connected.signIn();
  connected.provider.tokens.clear();
  await connected.host.call('read');
  expect([refreshes(connected.provider).length, connected.provider.count('/authorize')]).toEqual([1, 1]);

  connected.provider.tokens.clear();
  delete connected.host.user['sign-in'];
  expect((await connected.host.call('read')).run.failure.message).toContain('cancelled');
  expect(connected.server.signIn.status).toBe('needed');
});

describe('a hint points at the side that is wrong', () => {
  test.each([
    ['/register', { error: 'invalid_client_metadata' }],
    ['/register', { error: 'insufficient_scope', error_description: "Policy 'Allowed Client Scopes' rejected it" }],
    ['/token', { error: 'invalid_scope' }],
  ])('a mistyped scope, refused at %s with %j', async (path, refusal) => {
    const { provider, signIn, view } = await signingIn();
    provider.resource.scopes_supported = ['read', 'wirte'];
    provider.provider.scopes_supported = ['read', 'write'];
    provider.answers[path] = () => [400, refusal];
    expect((await failureIn(signIn())).hint).toMatch(/does not list wirte .* scopes_supported in the MCP server's/);
    expect(view().steps[1].faultyFields).toEqual(['scopes_supported']);
  });

  test.each([
    ['resource', 'authorization_servers', "in the MCP server's resource metadata"],
    ['provider', 'response_types_supported', 'at the provider'],
  ])('a string for a list in the metadata of the %s', async (document, field, place) => {
    const { provider, signIn, view } = await signingIn();
    provider[document][field] = provider.origin;
    expect(await failureIn(signIn())).toMatchObject({
      message: expect.stringContaining(field),
      hint: `Add or correct them ${place}.`,
    });
    expect(view().steps.at(-1).faultyFields).toEqual([field]);
  });

  test("Keycloak's word for a wrong secret", async () => {
    const { provider, signIn } = await signingIn('', { clientId: 'fixed', clientSecret: 'mistyped' });
    const error_description = 'Invalid client or Invalid client credentials';
    provider.answers['/token'] = () => [401, { error: 'unauthorized_client', error_description }];
    expect((await failureIn(signIn())).hint).toContain('its secret or key is wrong');
  });
});

test('a sign-out that the keychain refuses fails, and can be made once it is unlocked', async () => {
  const { host, signIn, account } = await signingIn();
  const held = new Map();
  let isLocked = false;
  host.answers.keychain.open = async (name) => ({
    getPassword: async () => held.get(name),
    setPassword: async (value) => void held.set(name, value),
    deleteCredential: async () => (isLocked ? Promise.reject(new Error('It is locked')) : held.delete(name)),
  });
  await signIn();
  isLocked = true;
  await expect(signOut(host, account().id)).rejects.toThrow('You are not signed out');
  expect(host.state.notices.keychain.message).toContain('It is locked');
  isLocked = false;
  await signOut(host, account().id);
  expect([held.size, account()]).toEqual([0, undefined]);
});

test('a server that starts during a sign-out does not get the tokens, which return if that fails', async () => {
  const { host, server, signIn, account } = await signingIn();
  const held = new Map();
  let startedMeanwhile = 'never';
  host.answers.keychain.open = async (name) => ({
    getPassword: async () => held.get(name),
    setPassword: async (value) => void held.set(name, value),
    async deleteCredential() {
      startedMeanwhile = (await failureIn(server.start()))?.side ?? 'connected';
      throw new Error('It is locked');
    },
  });
  await signIn();
  host.user['sign-in'] = () => null;
  await expect(signOut(host, account().id)).rejects.toThrow('You are not signed out');
  expect(startedMeanwhile).toBe('sign-in');
  expect(await failureIn(server.start())).toBeUndefined();
});
