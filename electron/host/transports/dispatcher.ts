import { X509Certificate } from 'node:crypto';
import fs from 'node:fs';
import tls from 'node:tls';
import { Agent, buildConnector, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import type { TlsOptions } from '#shared/config/definition.ts';
import { Fault, messageOf, orElse } from '#shared/failure.ts';
import { isLoopback } from '#shared/links.ts';
import { expandHome } from '../paths.ts';
import { readTextFile } from '../storage/text-file.ts';
import type { Distance, NetworkSettings, Route } from './network.ts';

const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];
/** A stream may be quiet for as long as it likes. */
const PATIENT = { bodyTimeout: 0, headersTimeout: 0 };

/** Making one takes tens of milliseconds. */
const contexts = new Map<string, tls.SecureContext>();

const certificatesIn = (pem = '') => pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [];

function usualAuthorities(): string[] {
  // Read here, since a login shell may have given it after the start.
  const { NODE_EXTRA_CA_CERTS, SSL_CERT_FILE = SYSTEM_BUNDLES.find(fs.existsSync) } = process.env;
  const inFile = (file: string | undefined) => certificatesIn(file && readTextFile(file));
  // Node 20, on which the command line may run, cannot ask the system.
  const ofSystem = tls.getCACertificates ? tls.getCACertificates('system') : inFile(SSL_CERT_FILE);
  return [...tls.rootCertificates, ...ofSystem, ...inFile(NODE_EXTRA_CA_CERTS)];
}

/** Electron's TLS takes any authority of the right name, and fails if that is an expired twin of a good one. */
const isInForce = (certificate: string) =>
  orElse(false, () => Date.parse(new X509Certificate(certificate).validTo) > Date.now());

export function readPem(file: string): string {
  const text = readTextFile(expandHome(file));
  if (text?.includes('-----BEGIN ')) return text;
  throw new Fault(
    'configuration',
    text === undefined ? `${file} does not exist.` : `${file} is not in the PEM format.`,
  );
}

function secureContext({ caFile, certFile, keyFile = certFile, passphrase }: TlsOptions, settings: NetworkSettings) {
  const ca = [settings.caFile, caFile].flatMap((file) => (file ? readPem(file) : []));
  const own = { ca, cert: certFile && readPem(certFile), key: keyFile && readPem(keyFile), passphrase };
  const id = JSON.stringify(own);
  try {
    const trusted = () => [...new Set([...usualAuthorities(), ...ca.flatMap(certificatesIn)])].filter(isInForce);
    const context = contexts.get(id) ?? tls.createSecureContext({ ...own, ca: trusted() });
    contexts.set(id, context);
    return context;
  } catch (error) {
    throw new Fault('configuration', `The client certificate ${certFile} cannot be used: ${messageOf(error)}.`, {
      hint: 'Check that "keyFile" is its key, and "passphrase".',
    });
  }
}

/** The way to one origin: through the given proxy unless it is in NO_PROXY, with the certificates that apply. */
export function createDispatcher(
  url: URL,
  { socketPath, tls: options = {} }: Route,
  settings: NetworkSettings,
  onDirect: (distance: Distance) => void,
): Dispatcher {
  const secure = url.protocol === 'https:' ? { secureContext: secureContext(options, settings) } : {};
  const isLocal = socketPath || isLoopback(url.hostname);
  const connector = buildConnector({ ...secure, socketPath });
  // The way through a proxy does not use this.
  const connect: buildConnector.connector = (target, done) =>
    connector(target, (...outcome) => {
      const [, socket] = outcome;
      if (socket) onDirect(isLocal || socket.remoteAddress === socket.localAddress ? 'local' : 'remote');
      done(...outcome);
    });
  const { proxy } = settings;
  if (!proxy) return new Agent({ ...PATIENT, connect });
  return new EnvHttpProxyAgent({
    ...PATIENT,
    httpProxy: proxy,
    httpsProxy: proxy,
    connect,
    requestTls: secure,
    proxyTunnel: false,
  });
}
