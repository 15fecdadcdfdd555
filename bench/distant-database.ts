import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';

const ROUND_TRIP_MS = 10;

/** Gives the URL of a proxy that holds everything for half a round trip, on its way to PostgreSQL and back. */
export async function distant(databaseUrl: string): Promise<string> {
  const url = new URL(databaseUrl);
  const port = Number(url.port);
  const proxy = createServer({ noDelay: true }, (app) => {
    const database = connect({ port, host: '127.0.0.1', noDelay: true });
    for (const [from, to] of [
      [app, database],
      [database, app],
    ] as const) {
      from
        .on('data', (data) => setTimeout(() => to.write(data), ROUND_TRIP_MS / 2))
        .on('error', () => {})
        .on('close', () => to.destroy());
    }
  }).unref();
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  url.port = String((proxy.address() as AddressInfo).port);
  return url.href;
}
