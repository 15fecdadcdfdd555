import ipaddr from 'ipaddr.js';
import { hostOf, portOf } from './addresses.js';
import type { Settings } from './settings.js';

export type ProxySettings = Partial<Pick<Settings, 'HTTPS_PROXY' | 'HTTP_PROXY' | 'NO_PROXY'>>;

const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];

/** The proxy through which to reach a server, if any. */
export function proxyFor(
  { HTTPS_PROXY, HTTP_PROXY, NO_PROXY = [] }: ProxySettings,
  server: Pick<URL, 'protocol' | 'hostname' | 'port'>,
): string | undefined {
  const proxy = server.protocol === 'https:' ? HTTPS_PROXY : HTTP_PROXY;
  const host = hostOf(server).toLowerCase();
  const names = (entry: string): boolean => {
    if (ipaddr.isValidCIDR(entry)) {
      const range = ipaddr.parseCIDR(entry);
      return ipaddr.isValid(host) && ipaddr.parse(host).kind() === range[0].kind() && ipaddr.parse(host).match(range);
    }
    const domain = entry
      .toLowerCase()
      .replace(/^\*?\./, '.')
      .replace(/^\.?/, '.');
    return entry === '*' || [`.${host}`, `.${host}:${portOf(server)}`].some((name) => name.endsWith(domain));
  };
  return proxy && ![...LOOPBACK, ...NO_PROXY].some(names) ? proxy : undefined;
}
