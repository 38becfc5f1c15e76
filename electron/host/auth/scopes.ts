import { computeScopeUnion } from '@modelcontextprotocol/client';
import type { Adviser } from './diagnosis.ts';
import type { Discovered, Provider } from './discovery.ts';
import type { SignInContext } from './trace.ts';

export const hasScopes = (held: string | undefined, wanted: string | undefined) =>
  computeScopeUnion(held, wanted) === computeScopeUnion(held);

/** Asks for a refresh token as well, where the provider says that it gives them. */
export const withOfflineAccess = ({ metadata }: Provider, scope: string | undefined) =>
  scope && metadata?.scopes_supported?.includes('offline_access') ? computeScopeUnion(scope, 'offline_access') : scope;

const SOURCES = {
  options: '"oauth.scopes" or --scope',
  challenge: "the scope in the MCP server's challenge",
  metadata: "scopes_supported in the MCP server's resource metadata",
};

/** The scopes to ask for, and the advice that points to where they came from if the provider refuses them. */
export function chooseScope({ options: { scopes }, challenge, earlier }: SignInContext, found: Discovered) {
  const held = earlier?.issuer === found.issuer ? earlier.scope : undefined;
  const isStepUp = challenge.status === 403;
  const named = {
    options: isStepUp && challenge.scope ? undefined : scopes?.join(' '),
    challenge: challenge.scope,
    metadata: found.scopesSupported,
  };
  const source = named.options !== undefined ? 'options' : named.challenge ? 'challenge' : 'metadata';
  const scope = computeScopeUnion(isStepUp ? held : undefined, named[source]);
  const offered = found.preset ? undefined : found.metadata?.scopes_supported;
  const unlisted = offered ? (named[source]?.split(' ').filter((word) => !offered.includes(word)) ?? []) : [];

  const advise: Adviser = ({ code, description = '' }, step) => {
    const isVague = step === 'client' && /^(invalid_client_metadata|invalid_request)$/.test(code);
    const isAboutScope = code === 'invalid_scope' || /scope/i.test(description) || (isVague && unlisted.length > 0);
    if (!isAboutScope) return undefined;
    if (!scope)
      return 'No scope was asked for. Name them in scopes_supported at the MCP server, or set "oauth.scopes".';
    if (source === 'metadata') found.markInResource(['scopes_supported']);
    return unlisted.length > 0
      ? `The provider does not list ${unlisted.join(', ')} among its scopes. Correct ${SOURCES[source]}, or add that at the provider.`
      : `The scopes asked for are ${scope}. Correct ${SOURCES[source]}, or allow them for this client at the provider.`;
  };
  return { scope, advise };
}
