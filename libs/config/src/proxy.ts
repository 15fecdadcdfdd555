import ipaddr from 'ipaddr.js';
import type { Settings } from './settings.js';

export type ProxySettings = Partial<Pick<Settings, 'HTTPS_PROXY' | 'HTTP_PROXY' | 'NO_PROXY'>>;

const LOOPBACK = ['localhost', '127.0.0.0/8', '::1'];

/** The proxy through which to reach a server, if any. */
export function proxyFor(
  { HTTPS_PROXY, HTTP_PROXY, NO_PROXY = [] }: ProxySettings,
  { protocol, hostname, port }: { protocol: string; hostname: string; port: string },
): string | undefined {
  const [proxy, defaultPort] = protocol === 'https:' ? [HTTPS_PROXY, '443'] : [HTTP_PROXY, '80'];
  const host = hostname.replace(/^\[|\]$/g, '').toLowerCase();
  const names = (entry: string): boolean => {
    if (ipaddr.isValidCIDR(entry)) {
      const range = ipaddr.parseCIDR(entry);
      return ipaddr.isValid(host) && ipaddr.parse(host).kind() === range[0].kind() && ipaddr.parse(host).match(range);
    }
    const domain = entry
      .toLowerCase()
      .replace(/^\*?\./, '.')
      .replace(/^\.?/, '.');
    return entry === '*' || [`.${host}`, `.${host}:${port || defaultPort}`].some((name) => name.endsWith(domain));
  };
  return proxy && ![...LOOPBACK, ...NO_PROXY].some(names) ? proxy : undefined;
}
