import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';

/** Starts a test's server on a free port of loopback, and says where it is. */
export async function listen(server: Server): Promise<{ port: number; host: string; url: string }> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  const host = `127.0.0.1:${port}`;
  return { port, host, url: `http://${host}` };
}
