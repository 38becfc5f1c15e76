import type { Failure } from './failure.ts';
import { shellWord } from './shell.ts';

export const LOOPBACK_PORT = 33418;

export const STEPS = {
  challenge: {
    title: 'Challenge',
    expects:
      'A request without a valid token gets 401, with resource_metadata and the scopes that it needs in WWW-Authenticate. Too few scopes get 403, with error="insufficient_scope".',
  },
  resource: {
    title: 'Resource metadata',
    expects:
      "A JSON document (RFC 9728) whose resource is this server's address or a parent of it, with at least one entry in authorization_servers.",
  },
  issuer: {
    title: 'Authorization server metadata',
    expects:
      'A document at a well-known address (RFC 8414 or OpenID Connect) whose issuer is exactly the one named, with S256 in code_challenge_methods_supported.',
  },
  client: {
    title: 'Client identity',
    expects:
      'A client that is registered already, a client ID metadata document, or dynamic registration (RFC 7591) that accepts a loopback redirect.',
  },
  authorize: {
    title: 'Authorization',
    expects:
      'The browser comes back with a code and the same state. If there is an iss (RFC 9207), it is exactly the issuer.',
  },
  token: {
    title: 'Token',
    expects:
      'The token endpoint takes the grant with the resource (RFC 8707), and answers in JSON with access_token and token_type.',
  },
  call: {
    title: 'First authorized request',
    expects: 'The server accepts a token that its authorization server issued for it.',
  },
  refresh: { title: 'Refresh', expects: "A new access token. A public client's refresh token is rotated." },
  revoke: { title: 'Revocation', expects: 'The revocation endpoint (RFC 7009) answers 200.' },
};
export type StepName = keyof typeof STEPS;

/** One HTTP exchange, with its secrets masked. */
export interface HttpRecord {
  method: string;
  url: string;
  requestHeaders: string[];
  requestBody?: string;
  /** The status line and headers. Empty when there was no answer. */
  responseHead: string[];
  responseBody?: string;
}

export interface SignInStep {
  name: StepName;
  status: 'running' | 'ok' | 'error' | 'cancelled';
  summary?: string;
  warnings: string[];
  exchanges: HttpRecord[];
  failure?: Failure;
}

/** The latest sign-in of one server, and the refreshes since. */
export interface SignInView {
  steps: SignInStep[];
  /** The step that waits for the user's word, when they are stepping through. */
  pausedBefore?: StepName;
  /** Where the browser was sent, while it is being waited for. */
  browserUrl?: string;
  /** It was sent with an earlier registration, which the provider may have forgotten. */
  canRegisterAnew?: boolean;
}

/** A sign-in for one address. Its tokens are in the keychain only. */
export interface Account {
  id: string;
  issuer: string;
  resource: string;
  /** A grant's name, or the program that gave the token. */
  grant: string;
  clientId?: string;
  user?: string;
  scope?: string;
  expiresAt?: number;
  canRefresh: boolean;
  /** Changes with the tokens, which tells other processes to read them again. */
  revision: string;
  servers: Record<string, { name: string; isAllowed: boolean }>;
}

/** Who the workbench is to one authorization server. A secret is in the keychain only. */
export interface Registration {
  id: string;
  issuer: string;
  clientId: string;
  /** A configured client is listed only to hold its secret to the issuer that it was first used with. */
  origin: 'dynamic' | 'typed' | 'configured';
  hasSecret?: boolean;
  /** A sign-in with it went to the browser and has not come back. */
  isInDoubt?: boolean;
  authMethod?: string;
  redirectUri?: string;
  scope?: string;
}

export const describeRequest = ({ method, url, requestHeaders, requestBody }: HttpRecord) =>
  [`${method} ${url}`, ...requestHeaders, ...(requestBody ? ['', requestBody] : [])].join('\n');

export const describeResponse = ({ responseHead, responseBody }: HttpRecord) =>
  [...responseHead, ...(responseBody ? ['', responseBody] : [])].join('\n');

export const asCurl = ({ method, url, requestHeaders, requestBody }: HttpRecord) =>
  [
    `curl --include --globoff --request ${shellWord(method)} --url ${shellWord(url)}`,
    ...requestHeaders.map((header) => `--header ${shellWord(header)}`),
    ...(requestBody ? [`--data-raw ${shellWord(requestBody)}`] : []),
  ].join(' \\\n  ');
