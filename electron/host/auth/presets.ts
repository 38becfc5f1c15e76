import type { AuthorizationServerMetadata } from '@modelcontextprotocol/client';
import type { OAuthOptions } from '#shared/config/definition.ts';

const ENTRA_HOSTS =
  /^https:\/\/(login\.(microsoftonline\.(com|us)|partner\.microsoftonline\.cn|chinacloudapi\.cn|windows\.net)|[\w-]+\.ciamlogin\.com)\//;

/** Whether an endpoint is Entra's, in any of its clouds. Servers often list those in metadata of their own. */
export const isEntra = (endpoint = '') => ENTRA_HOSTS.test(endpoint);

const GITHUB = 'https://github.com/login/oauth';
const ENTRA = /^(https:\/\/login\.microsoftonline\.com\/[\w.-]+)\/v2\.0\/?$/;
const COMMON = { response_types_supported: ['code'], code_challenge_methods_supported: ['S256'] };

/** A provider that registers no clients, and whose metadata leaves out what it supports. */
export interface Preset {
  metadata: AuthorizationServerMetadata;
  tool: NonNullable<OAuthOptions['tokenFrom']>;
  refusesResource?: boolean;
}

export function presetIssuer({ preset, tokenFrom, tenant = 'organizations' }: OAuthOptions): string | undefined {
  if (preset === 'github' || tokenFrom === 'gh') return GITHUB;
  return preset || tokenFrom ? `https://login.microsoftonline.com/${encodeURIComponent(tenant)}/v2.0` : undefined;
}

export function presetOf(issuer: string): Preset | undefined {
  const secretInBody = { ...COMMON, issuer, token_endpoint_auth_methods_supported: ['client_secret_post', 'none'] };
  if (issuer.replace(/\/$/, '') === GITHUB) {
    return {
      tool: 'gh',
      metadata: {
        ...secretInBody,
        authorization_endpoint: `${GITHUB}/authorize`,
        token_endpoint: `${GITHUB}/access_token`,
      },
    };
  }
  const tenantUrl = ENTRA.exec(issuer)?.[1];
  if (!tenantUrl) return undefined;
  const endpoints = {
    authorization_endpoint: `${tenantUrl}/oauth2/v2.0/authorize`,
    token_endpoint: `${tenantUrl}/oauth2/v2.0/token`,
  };
  return {
    tool: 'az',
    refusesResource: true,
    metadata: { ...secretInBody, ...endpoints, scopes_supported: ['offline_access'] },
  };
}
