import { Fault } from '#shared/failure.ts';

/** Asks the system which proxy an address takes. The answer is in the form of a PAC file, as "PROXY host:80; DIRECT". */
export type SystemProxy = (url: string) => Promise<string>;

const PAC_SCHEMES: Record<string, string> = { PROXY: 'http', HTTPS: 'https', SOCKS5: 'socks5' };

function addressOf(given: string, source: string): string {
  const address = given.includes('://') ? given : `http://${given}`;
  if (/^(https?|socks5?):/i.test(address) && URL.canParse(address)) return address;
  // It is not quoted, since it may hold a password.
  throw new Fault('configuration', `${source} is not the address of an http, https or SOCKS5 proxy.`);
}

/** By the setting, else by the variables, else as the system says. An empty address means none. */
export async function proxyFor(url: URL, setting: string, system: SystemProxy | undefined): Promise<string> {
  if (setting) return addressOf(setting, 'The proxy setting');
  const { env } = process;
  const names = [...(url.protocol === 'https:' ? ['https_proxy', 'HTTPS_PROXY'] : []), 'http_proxy', 'HTTP_PROXY'];
  const variable = names.find((name) => env[name]?.trim());
  if (variable) return addressOf(String(env[variable]).trim(), variable);
  const [, kind = 'DIRECT', place] = /^(\w+) ([^;\s]+)/.exec((await system?.(url.href)) ?? '') ?? [];
  return place ? addressOf(`${PAC_SCHEMES[kind] ?? kind}://${place}`, `The system's ${kind} proxy`) : '';
}

export interface ChromiumProxy {
  proxyRules: string;
  proxyBypassRules?: string;
}

/** No connection to port 0 is ever made, so a proxy that cannot be understood is not gone around. */
const NOWHERE = 'http://127.0.0.1:0';

/** The setting or the variables, as Chromium takes them, which is without a password. With neither, it asks the system. */
export async function chromiumProxy(setting: string): Promise<ChromiumProxy | undefined> {
  const rules = ['http', 'https'].map(async (scheme) => {
    const address = await proxyFor(new URL(`${scheme}://any`), setting, undefined).catch(() => NOWHERE);
    return address && `${scheme}=${new URL(address).protocol}//${new URL(address).host}`;
  });
  const proxyRules = (await Promise.all(rules)).filter(Boolean).join(';');
  return proxyRules ? { proxyRules, proxyBypassRules: process.env.no_proxy ?? process.env.NO_PROXY } : undefined;
}
