import type { Socket } from 'node:net';
import { Agent, buildConnector, Client, type Dispatcher } from 'undici';
import { joinHostPort, portOf, proxyFor, type ProxySettings } from '#config';

export interface Outbound {
  proxies?: ProxySettings;
  connectTimeoutMs: number;
  ca?: string | Buffer | (string | Buffer)[];
}

/** A dispatcher for addresses that are trusted, through the proxy if there is one. */
export function outboundDispatcher(outbound: Outbound): Dispatcher {
  return new Agent({ connect: outboundConnector(outbound) });
}

/**
 * Connects directly, or through the proxy's `CONNECT`. With `resolve`, the proxy is given that address and never the
 * name, which it might resolve to another.
 */
export function outboundConnector(
  { proxies = {}, connectTimeoutMs: timeout, ca }: Outbound,
  resolve?: { direct: buildConnector.connector; address(hostname: string): Promise<string> },
): buildConnector.connector {
  const plain = buildConnector({ timeout, ca });
  return (target, callback) => {
    const proxy = proxyFor(proxies, target);
    if (!proxy) return (resolve?.direct ?? plain)(target, callback);
    const open = async () =>
      tunnel(new URL(proxy), (await resolve?.address(target.hostname)) ?? target.hostname, portOf(target), timeout);
    open().then(
      (socket) =>
        target.protocol === 'https:' ? plain({ ...target, httpSocket: socket }, callback) : callback(null, socket),
      (error: Error) => callback(error, null),
    );
  };
}

async function tunnel(proxy: URL, host: string, port: string, timeout: number): Promise<Socket> {
  const authority = joinHostPort(host, port);
  const headers: Record<string, string> = { host: authority };
  if (proxy.username) {
    const credentials = `${decodeURIComponent(proxy.username)}:${decodeURIComponent(proxy.password)}`;
    headers['proxy-authorization'] = `Basic ${Buffer.from(credentials).toString('base64')}`;
  }
  const client = new Client(proxy.origin, { connectTimeout: timeout, headersTimeout: timeout });
  try {
    const { statusCode, socket } = await client.connect({ path: authority, headers });
    if (statusCode === 200) return socket as Socket;
    socket.on('error', () => {}).destroy();
    throw Object.assign(new Error(`The proxy answered ${statusCode} for ${authority}`), {
      code: 'ECONNREFUSED',
      syscall: 'connect',
    });
  } finally {
    void client.close();
  }
}
