import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, request, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { finished } from 'node:stream/promises';
import type { TestNetwork } from '#testing';

export const MiB = 1024 * 1024;

export const times = <Result>(count: number, work: (nth: number) => Promise<Result>): Promise<Result[]> =>
  Promise.all(Array.from({ length: count }, (_, nth) => work(nth)));

export const messageOf = (...parts: object[]) => ({ messageId: randomUUID(), role: 'ROLE_USER', parts });

/** Gives a maker of `SendMessage` bodies. The parts are serialized once, so that a burst does not block its own client. */
export function bodiesOf(parts: object[], configuration?: object): () => Buffer[] {
  const rest = Buffer.from(
    `${JSON.stringify(parts)},"role":"ROLE_USER"},"configuration":${JSON.stringify(configuration ?? {})}}`,
  );
  return () => [Buffer.from(`{"message":{"messageId":"${randomUUID()}","parts":`), rest];
}

/** One user of a tenant, who administers it too, at one process. */
export class Tenant {
  /** For each 503, the time from sending the request's headers until its status line came. */
  readonly refusalsMs: number[] = [];

  private constructor(
    readonly network: TestNetwork,
    readonly options: { url: string; token: string },
  ) {}

  static async at(network: TestNetwork, url: string, tenant: string): Promise<Tenant> {
    return new Tenant(network, { url, token: await network.token({ sub: 'user', tenant, scope: ['a2a', 'admin'] }) });
  }

  /** Gives the answer unread, over a connection of its own. A body that is a list is sent as it is. */
  async open(path: string, body?: object | Buffer[]): Promise<IncomingMessage> {
    const { url, token } = this.options;
    const pieces = Array.isArray(body) ? (body as Buffer[]) : body ? [Buffer.from(JSON.stringify(body))] : [];
    const headers = {
      authorization: `Bearer ${token}`,
      'a2a-version': '1.0',
      'content-type': 'application/json',
      'content-length': pieces.reduce((sum, { length }) => sum + length, 0),
      connection: 'keep-alive',
    };
    const sent = request(url + path, { method: body ? 'POST' : 'GET', headers, agent: false });
    for (const piece of pieces) sent.write(piece);
    const [socket] = (await once(sent.end(), 'socket')) as [NodeJS.EventEmitter];
    let start = performance.now();
    socket.once('connect', () => (start = performance.now()));
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    sent.on('error', () => {});
    if (response.statusCode === 503) this.refusalsMs.push(performance.now() - start);
    return response;
  }

  /** Reads the answer and drops it. Gives whether it was served, and throws on anything but that or a 503. */
  async attempt(path: string, body?: object): Promise<boolean> {
    const response = await this.open(path, body);
    await finished(response.resume());
    if (response.statusCode === 503) return false;
    if (response.statusCode! < 300) return true;
    throw new Error(`${path} answered ${response.statusCode}`);
  }

  api<Answer>(path: string, body?: object, method?: string): Promise<Answer> {
    return this.network.json(`/api/v1/${path}`, { ...this.options, body, method });
  }
}

/** A stand-in for a webhook's receiver or a foreign agent, on loopback. */
export async function standIn(listener: RequestListener) {
  const server = createServer(listener).unref();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { host, url: `http://${host}`, close: () => server.close().closeAllConnections() };
}

export function cardOf(name: string, url: string, capabilities = {}, protocolBinding = 'JSONRPC'): string {
  return JSON.stringify({
    name,
    description: 'A stand-in',
    version: '1.0.0',
    supportedInterfaces: [{ url, protocolBinding, protocolVersion: '1.0' }],
    capabilities,
    defaultInputModes: ['*/*'],
    defaultOutputModes: ['*/*'],
    skills: [{ id: 'work', name: 'work', description: 'Works', tags: [] }],
  });
}
