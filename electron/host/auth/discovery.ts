import { isDeepStrictEqual } from 'node:util';
import {
  type AuthorizationServerMetadata,
  buildDiscoveryUrls,
  checkResourceAllowed,
  type DpopSession,
  discoverOAuthProtectedResourceMetadata,
  type OAuthProtectedResourceMetadata,
  specTypeSchemas,
} from '@modelcontextprotocol/client';
import { Cancelled, Fault } from '#shared/failure.ts';
import { describeFlaw, FLAWS, type Flaw } from '#shared/sign-in.ts';
import { type Preset, presetIssuer, presetOf } from './presets.ts';
import { addressOf, runStep, type SignInContext, type Step } from './trace.ts';

const MOST_REDIRECTS = 5;

export interface Provider {
  /** What clients and secrets are kept under. It is never a name that a document only claims. */
  issuer: string;
  /** Absent where a server of 2025-03-26 publishes none. */
  metadata?: AuthorizationServerMetadata;
  preset?: Preset;
}

export const isSameIssuer = (a: string, b: string) => a.replace(/\/$/, '') === b.replace(/\/$/, '');

const originOf = (address: string) => URL.canParse(address) && new URL(address).origin;

async function getWithinOrigin(url: URL, { fetchFn }: Step): Promise<Response> {
  for (let [redirects, at] = [0, url]; ; redirects++) {
    const response = await fetchFn(at, { headers: { accept: 'application/json' } });
    const location = response.status >= 300 && response.status < 400 ? response.headers.get('location') : null;
    if (!location || redirects === MOST_REDIRECTS) return response;
    at = new URL(location, at);
    if (at.origin !== url.origin) return response;
  }
}

/** The SDK's own discovery takes no address, and drops revocation_endpoint from an OpenID document. */
async function readMetadata(addresses: URL[], step: Step): Promise<AuthorizationServerMetadata | undefined> {
  for (const address of addresses) {
    const response = await getWithinOrigin(address, step);
    if (response.status >= 500 && response.status !== 502) throw new Error(`HTTP ${response.status}`);
    if (!response.ok) continue;
    const checked = specTypeSchemas.OAuthMetadata['~standard'].validate(await response.json());
    if (checked.issues) throw Object.assign(new Error('The metadata has wrong fields.'), checked);
    return checked.value;
  }
  return undefined;
}

/** Goes on only if the user has accepted each flaw, exactly as it is, for this server. */
function requireAccepted({ flaws: consents, services, trace }: SignInContext, flaws: Flaw[], step: Step): void {
  step.mark(flaws.map(({ kind }) => FLAWS[kind].field));
  const isKept = (flaw: Flaw) => consents.accepted().some((other) => isDeepStrictEqual(other, flaw));
  consents.accept(flaws.filter((flaw) => !isKept(flaw) && consents.given.includes(flaw.kind)));
  const open = flaws.filter((flaw) => !isKept(flaw));
  for (const flaw of flaws.filter(isKept)) step.warn(`${describeFlaw(flaw)} You accepted that for this server.`);
  if (open.length === 0) return;
  trace.update({ flaws: open });
  const options = open.map(({ kind }) => `--accept ${kind}`).join(' ');
  const rules = open.map(({ kind }) => FLAWS[kind].rule).join(' ');
  const risks = open.map(({ kind }) => FLAWS[kind].risk).join(' ');
  throw new Fault('sign-in', open.map(describeFlaw).join(' '), {
    hint: services.isAttended ? rules : `${rules} To go on for this server from now on, pass ${options}. ${risks}`,
  });
}

/** `isAssumed` means that nothing named this issuer, so it may publish no metadata. */
export async function readProvider(
  context: SignInContext,
  named: string,
  step: Step,
  { needsPkce = true, isAssumed = false, metadataUrl = '' },
): Promise<Provider> {
  const preset = metadataUrl ? undefined : presetOf(named);
  if (preset) {
    step.say(`The endpoints of ${named} are built in.`);
    return { issuer: named, preset, metadata: preset.metadata };
  }
  if (metadataUrl && !URL.canParse(metadataUrl))
    throw new Fault('configuration', `"oauth.metadataUrl" is not an address: ${metadataUrl}`);
  const addresses = metadataUrl ? [new URL(metadataUrl)] : buildDiscoveryUrls(named).map(({ url }) => url);
  const metadata = await readMetadata(addresses, step);
  if (!metadata && metadataUrl)
    throw new Fault('sign-in', `There is no metadata at ${metadataUrl}.`, {
      hint: '"oauth.metadataUrl" takes the address of the JSON document itself.',
    });
  if (!metadata && !isAssumed) {
    throw new Fault('sign-in', `${named} has no metadata at any well-known address.`, {
      hint: 'Check that authorization_servers holds the issuer itself, with its path, and not one of its endpoints. If the document is elsewhere, set "oauth.metadataUrl".',
    });
  }
  if (!metadata) {
    step.warn(
      'There is no metadata, so /authorize, /token and /register are assumed. The server may want a header, and not OAuth.',
    );
    step.say(named);
    return { issuer: named };
  }
  const claimed = metadata.issuer;
  const isAsNamed = [claimed, `${claimed}/`].includes(named) || Boolean(metadataUrl && isAssumed);
  const isFromElsewhere = metadataUrl && originOf(metadataUrl) !== originOf(isAsNamed ? claimed : named);
  const issuer = isFromElsewhere ? metadataUrl : isAsNamed ? claimed : named;
  const place = { address: addressOf(context.url), issuer };
  const lacksPkce = needsPkce && !metadata.code_challenge_methods_supported?.includes('S256');
  const flaws: Flaw[] = [
    ...(isAsNamed ? [] : [{ kind: 'wrong-issuer', ...place, named, claimed } as const]),
    ...(lacksPkce ? [{ kind: 'no-s256', ...place } as const] : []),
  ];
  requireAccepted(context, flaws, step);
  step.say(claimed);
  return { issuer, metadata: { ...metadata, code_challenge_methods_supported: ['S256'] } };
}

export interface Discovered extends Provider {
  /** Exactly as it was advertised or configured. */
  resource?: string;
  scopesSupported?: string;
  needsDpop: boolean;
  /** Points at fields of the resource metadata that a later step finds to be at fault. */
  markInResource: Step['mark'];
}

/** A sign-in that knows its provider, and what to ask of it. */
export interface GrantContext extends SignInContext {
  found: Discovered;
  scope?: string;
  dpop?: DpopSession;
}

async function readResourceMetadata(
  { url, options, challenge: { resourceMetadataUrl: advertised } }: SignInContext,
  { fetchFn, warn }: Step,
): Promise<OAuthProtectedResourceMetadata | undefined> {
  const read = (resourceMetadataUrl?: URL) =>
    discoverOAuthProtectedResourceMetadata(addressOf(url), { resourceMetadataUrl }, fetchFn);
  const absent = (error: unknown) => {
    // A document that is there and flawed, or a network that is down, is not the same as none.
    if (error instanceof Fault || error instanceof Cancelled || 'issues' in (error as Error)) throw error;
    return undefined;
  };
  if (!advertised) return read().catch(absent);
  const found = await read(advertised).catch(absent);
  if (found) return found;
  const wellKnown = await read().catch(absent);
  const problem = `WWW-Authenticate names ${advertised.href}, which holds no resource metadata.`;
  if (!wellKnown && !options.metadataUrl)
    throw new Fault('sign-in', problem, { hint: 'Serve the JSON document there, to requests without a token.' });
  warn(wellKnown ? `${problem} The well-known address was used.` : problem);
  return wellKnown;
}

function chooseIssuer({ url, options }: SignInContext, named: string[], { warn, mark }: Step): string {
  const forced = presetIssuer(options);
  if (forced) return forced;
  const { issuer } = options;
  if (issuer && named.length > 0 && !named.some((other) => isSameIssuer(other, issuer))) {
    const problem = `The server names the issuer ${named.join(', ')}, but "oauth.issuer" allows only ${issuer}.`;
    const hint = 'Nothing was sent there. If the server has moved, change "oauth.issuer".';
    mark(['authorization_servers']);
    throw new Fault('sign-in', problem, { hint });
  }
  if (!issuer && !options.metadataUrl && named.length === 0)
    warn('No authorization server is named, so the server is taken to be its own, as in 2025-03-26.');
  return issuer ?? named[0] ?? `${url.origin}/`;
}

/** From a challenge to the authorization server's endpoints. */
export async function discover(context: SignInContext): Promise<Discovered> {
  const { url, options } = context;
  const { described, issuer, markInResource } = await runStep(context, 'resource', async (step) => {
    const described = await readResourceMetadata(context, step);
    const isOurs = (resource: string) => checkResourceAllowed({ requestedResource: url, configuredResource: resource });
    if (described && !options.resource && !isOurs(described.resource)) {
      const problem = `The metadata is for the resource ${described.resource}, which is not ${addressOf(url)}.`;
      step.mark(['resource']);
      throw new Fault('sign-in', problem, {
        hint: 'Publish the address that clients use. A token for another resource is asked for only if "oauth.resource" names it.',
      });
    }
    step.say(described?.resource ?? 'The server publishes none.');
    const issuer = chooseIssuer(context, described?.authorization_servers ?? [], step);
    return { described, issuer, markInResource: step.mark };
  });
  const needsPkce = (options.grant ?? 'authorization_code') === 'authorization_code';
  const isAssumed = !options.issuer && !described?.authorization_servers?.length;
  const provider = await runStep(context, 'issuer', (step) =>
    readProvider(context, issuer, step, { needsPkce, isAssumed, metadataUrl: options.metadataUrl }),
  );
  return {
    ...provider,
    markInResource,
    resource: provider.preset?.refusesResource ? undefined : (options.resource ?? described?.resource),
    scopesSupported: described?.scopes_supported?.join(' ') || undefined,
    needsDpop: options.dpop ?? described?.dpop_bound_access_tokens_required === true,
  };
}
