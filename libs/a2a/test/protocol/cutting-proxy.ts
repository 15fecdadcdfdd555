import { connect, createServer } from 'node:net';
import { onTestFinished } from 'vitest';
import { listen } from '../../../../test/support/listen.js';

/** A proxy that cuts a connection once it has carried nothing for `idleMs`, as load balancers do. Gives its URL. */
export async function cuttingProxy(upstreamUrl: string, idleMs: number): Promise<string> {
  const proxy = createServer((client) => {
    const upstream = connect(Number(new URL(upstreamUrl).port), '127.0.0.1');
    client.pipe(upstream).pipe(client);
    for (const socket of [client, upstream]) {
      socket.on('error', () => {}).on('close', () => [client, upstream].forEach((side) => side.destroy()));
    }
    upstream.once('data', () => client.setTimeout(idleMs));
    // It shares the server's event loop, so after a stall it first lets the server catch up.
    client.on('timeout', () => {
      const { bytesRead } = upstream;
      setImmediate(() => setImmediate(() => upstream.bytesRead === bytesRead && client.destroy()));
    });
  });
  onTestFinished(() => void proxy.close());
  return (await listen(proxy)).url;
}
