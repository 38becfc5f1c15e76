import { Fault } from '#shared/failure.ts';
import { stringifyJson } from '#shared/json.ts';
import { decodeToken } from '../auth/accounts.ts';
import type { Trace } from '../auth/trace.ts';
import type { ServerRegistry } from './registry.ts';
import type { ServerParts } from './server.ts';

type Parts = Pick<ServerParts, 'accounts' | 'network' | 'secrets'> & { servers: ServerRegistry };

const usersOf = ({ accounts, servers }: Parts, id: string) =>
  Object.keys(accounts.vault.find(id)?.servers ?? {}).flatMap((serverId) => servers.find(serverId) ?? []);

/** The steps show in the debugger of a server that uses the account, if one is configured here. */
async function traceFor(parts: Parts, id: string): Promise<Trace> {
  const { network, secrets } = parts;
  return (
    usersOf(parts, id)[0]?.signIn.trace() ??
    new (await import('../auth/trace.ts')).Trace({ network, secrets, publish() {} })
  );
}

/** Returns why the tokens could not be revoked, if so. */
export async function signOut(parts: Parts, id: string) {
  const trace = await traceFor(parts, id);
  const renewal = await import('../auth/renewal.ts');
  await Promise.all(usersOf(parts, id).map((server) => server.stop()));
  return renewal.signOut(parts.accounts, id, trace);
}

export async function refreshAccount(parts: Parts, id: string): Promise<void> {
  const { refresh } = await import('../auth/renewal.ts');
  if (await refresh(parts.accounts, await parts.accounts.required(id), await traceFor(parts, id))) return;
  // A refusal is on the account, and is shown with it.
  if (!parts.accounts.vault.find(id)?.refusal)
    throw new Fault('sign-in', 'This sign-in cannot be refreshed.', { hint: 'Sign in again.' });
}

export async function claimsOf({ accounts, secrets }: Parts, id: string): Promise<string> {
  const { access_token, id_token } = (await accounts.required(id)).tokens;
  const decoded = { 'access token': decodeToken(access_token), 'ID token': decodeToken(id_token) };
  if (!decoded['access token'] && !decoded['ID token'])
    throw new Fault('sign-in', 'This token is opaque, not a JWT, so it has no claims to show.');
  return secrets.hide(stringifyJson(decoded));
}

export async function allowAccount(
  { accounts, servers }: Parts,
  id: string,
  serverId: string,
  isAllowed: boolean,
): Promise<void> {
  const stopping = isAllowed ? undefined : servers.find(serverId)?.stop();
  accounts.change(id, ({ servers: users }) => ({
    servers: { ...users, [serverId]: { name: users[serverId]?.name ?? '', isAllowed } },
  }));
  await stopping;
}
