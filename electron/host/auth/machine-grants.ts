import {
  fetchToken,
  type OAuthClientProvider,
  type OAuthTokens,
  requestJwtAuthorizationGrant,
} from '@modelcontextprotocol/client';
import type { OAuthOptions } from '#shared/config/definition.ts';
import { Fault, failureOf } from '#shared/failure.ts';
import { readTextFile } from '../storage/text-file.ts';
import { commandOutput } from '../transports/command-output.ts';
import { decodeToken } from './accounts.ts';
import { browserGrant, describeTokens } from './browser-grant.ts';
import { asClient, type Client, configuredClient } from './client-authentication.ts';
import { holdToIssuer } from './client-identity.ts';
import type { GrantContext } from './discovery.ts';
import { type Provider, readProvider } from './discovery.ts';
import { openLoopback } from './loopback.ts';
import type { Step } from './trace.ts';
import { runStep } from './trace.ts';

function needed(options: OAuthOptions, field: 'clientId' | 'clientSecret' | 'idpIssuer' | 'idpClientId'): string {
  const value = options[field];
  if (!value)
    throw new Fault('configuration', `The grant ${options.grant} needs "oauth.${field}".`, {
      hint: 'If it is written as a variable, that variable is not set.',
    });
  return value;
}

/** Only a JWT is sent, so that a definition cannot post some other file of the user's. */
function readAssertion({ assertion, assertionFile }: OAuthOptions): string {
  const text = (assertionFile ? readTextFile(assertionFile) : assertion)?.trim();
  if (text && decodeToken(text)) return text;
  throw new Fault(
    'configuration',
    assertionFile
      ? `${assertionFile} does not hold a JWT.`
      : 'The grant jwt_bearer needs a JWT in "oauth.assertion" or "oauth.assertionFile".',
  );
}

/** Signs in to the organisation's provider, and returns what trades its ID token for a grant. */
async function enterpriseAssertion(context: GrantContext) {
  const { options, scope } = context;
  const { issuer: named, metadata, resource = context.url.href } = context.found;
  const client = { client_id: needed(options, 'idpClientId'), client_secret: options.idpClientSecret };
  const issuer = needed(options, 'idpIssuer');
  const audience = metadata?.issuer ?? named;
  const provider: Provider =
    options.idpTokenEndpoint && options.idToken
      ? { issuer }
      : await runStep(context, 'issuer', (step) =>
          readProvider(context, issuer, step, { needsPkce: !options.idToken }),
        );
  let { idToken } = options;
  if (!idToken) {
    const loopback = await openLoopback(options.redirectUri);
    idToken = (
      await browserGrant(context, { ...provider, client, loopback, scope: 'openid' }).finally(loopback.release)
    ).id_token;
  }
  return async ({ fetchFn }: Step) => {
    if (!idToken) throw new Fault('sign-in', `${provider.issuer} gave no ID token.`);
    const identity = { clientId: client.client_id, clientSecret: client.client_secret, idToken };
    const tokenEndpoint = options.idpTokenEndpoint ?? provider.metadata?.token_endpoint ?? '';
    return (await requestJwtAuthorizationGrant({ ...identity, tokenEndpoint, audience, resource, scope, fetchFn }))
      .jwtAuthGrant;
  };
}

/** Client credentials, JWT bearer and enterprise-managed authorization. Both JWT grants post an assertion. */
export async function machineGrant(context: GrantContext): Promise<{ client: Client; tokens: OAuthTokens }> {
  const { options, found, scope, dpop } = context;
  const { issuer, metadata, resource } = found;
  const client = await runStep(context, 'client', async ({ say }) => {
    const configured = configuredClient(needed(options, 'clientId'), options);
    say(`Configured: ${configured.client_id}`);
    if (options.grant === 'client_credentials' && !configured.signing) needed(options, 'clientSecret');
    holdToIssuer(context, issuer);
    return configured;
  });
  const obtainAssertion =
    options.grant === 'enterprise' ? await enterpriseAssertion(context) : async () => readAssertion(options);
  return runStep(context, 'token', async (step) => {
    const form = new URLSearchParams(
      options.grant === 'client_credentials'
        ? { grant_type: 'client_credentials' }
        : { grant_type: 'urn:ietf:params:oauth:grant-type:jwt-bearer', assertion: await obtainAssertion(step) },
    );
    if (scope) form.set('scope', scope);
    const { addClientAuthentication, fetchFn } = asClient(client, issuer, metadata, step);
    // The SDK posts a grant only for a provider, of which it uses these parts.
    const provider: Partial<OAuthClientProvider> = {
      clientMetadata: { redirect_uris: [] },
      clientInformation: () => undefined,
      prepareTokenRequest: () => form,
      addClientAuthentication,
      dpop: () => dpop,
    };
    const tokens = await fetchToken(provider as OAuthClientProvider, issuer, { metadata, resource, fetchFn });
    step.say(describeTokens(tokens));
    return { client, tokens };
  });
}

function argumentsFor(tool: 'gh' | 'az', { scope = '', options: { tenant } }: GrantContext): string[] {
  if (tool === 'gh') return ['auth', 'token', '--hostname', 'github.com'];
  // The scopes may come from the server, and az reads a word that starts with - or @ as an option or a file.
  // On Windows it is a batch file, so nothing that cmd.exe reads may pass either.
  const scopes = scope.split(' ').filter((word) => /^\w[\w.:/@+=~-]*$/.test(word) && word !== 'offline_access');
  if (scopes.length === 0)
    throw new Fault('configuration', 'A token from az needs a scope.', { hint: 'Set "oauth.scopes".' });
  const asking = ['account', 'get-access-token', '--query', 'accessToken', '--output', 'tsv'];
  return [...asking, ...(tenant ? [`--tenant=${tenant}`] : []), '--scope', ...scopes];
}

/** The token that `gh` or `az` holds for its own user. */
export async function tokenFromTool(tool: 'gh' | 'az', context: GrantContext): Promise<OAuthTokens> {
  const printed = await commandOutput(tool, { args: argumentsFor(tool, context) }).catch((error) => {
    const { message, stderr } = failureOf(error);
    throw new Fault('sign-in', `${tool} gave no token. ${message}`, {
      stderr,
      hint: `Install it, and run "${tool === 'gh' ? 'gh auth' : 'az'} login".`,
    });
  });
  const token = printed.trim();
  if (!/^[!-~]+$/.test(token)) throw new Fault('sign-in', `What ${tool} printed is not a token.`);
  const expiry = Number(decodeToken(token)?.claims.exp);
  return { access_token: token, token_type: 'Bearer', expires_in: expiry ? expiry - Date.now() / 1000 : undefined };
}
