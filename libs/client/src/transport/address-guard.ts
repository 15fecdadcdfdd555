import { lookup } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { Agent, buildConnector, type Dispatcher } from 'undici';
import { portOf, type ProxySettings, type Settings } from '#config';
import { outboundConnector } from './proxy-tunnel.js';

type GuardSettings = ProxySettings & Pick<Settings, 'PUSH_ALLOW_HOSTS' | 'PUSH_ALLOW_PUBLIC' | 'CONNECT_TIMEOUT'>;

export class AddressRefused extends Error {
  constructor(host: string) {
    super(`${host} is not an allowed destination`);
  }
}

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

export function isPublicAddress(address: string): boolean {
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6));
}

export function isListed(allowHosts: readonly string[], hostname: string, port: string): boolean {
  const host = isIP(hostname) === 6 ? `[${hostname}]` : hostname;
  return allowHosts.some((entry) => [hostname, host, `${host}:${port}`].includes(entry.toLowerCase()));
}

/**
 * A dispatcher for URLs that a caller supplied. It judges the address that the socket connects to, so a name cannot
 * pass a check and then resolve elsewhere. Its `request` follows no redirect; give `fetch` `redirect: 'error'`.
 */
export function guardedDispatcher(settings: GuardSettings): Dispatcher {
  const outbound = { proxies: settings, connectTimeoutMs: settings.CONNECT_TIMEOUT };
  const toListed = outboundConnector(outbound);
  const toPublic = outboundConnector(outbound, {
    direct: buildConnector({ timeout: outbound.connectTimeoutMs, lookup: lookupPublic }),
    address: (hostname) =>
      new Promise((resolve, reject) =>
        lookupPublic(hostname, {}, (error, address) => (error ? reject(error) : resolve(address as string))),
      ),
  });
  return new Agent({
    connect(target, callback) {
      const { hostname } = target;
      const port = portOf(target);
      if (isListed(settings.PUSH_ALLOW_HOSTS, hostname, port)) return toListed(target, callback);
      // Node looks up only names, so a literal address is judged here.
      const mayBePublic = !isIP(hostname) || isPublicAddress(hostname);
      if (settings.PUSH_ALLOW_PUBLIC && mayBePublic) return toPublic(target, callback);
      queueMicrotask(() => callback(new AddressRefused(`${hostname}:${port}`), null));
    },
  });
}

const lookupPublic: LookupFunction = (hostname, options, callback) => {
  lookup(hostname, options, (error, found, family) => {
    if (error) return callback(error, found, family);
    const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address);
    callback(addresses.every(isPublicAddress) ? null : new AddressRefused(hostname), found, family);
  });
};
