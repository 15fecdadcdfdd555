import { createServer } from 'node:http';
import { request } from 'undici';
import { afterAll, expect, it } from 'vitest';
import { listen } from '../../../test/support/listen.js';
import { AddressRefused, guardedDispatcher, isListed, isPublicAddress } from '../src/transport/address-guard.js';

it.each([
  '0.0.0.0',
  '10.1.2.3',
  '100.64.0.1',
  '127.0.0.1',
  '169.254.1.1',
  '172.16.0.1',
  '192.168.1.1',
  '224.0.0.1',
  '::',
  '::1',
  '::ffff:10.0.0.1',
  '::a00:1',
  '64:ff9b::a00:1',
  '2002:a00:1::',
  'fc00::1',
  'fe80::1',
  'fec0::1',
])('takes %s for private', (address) => {
  expect(isPublicAddress(address)).toBe(false);
});

it.each(['93.184.215.14', '::ffff:93.184.215.14', '2606:2800:21f::1'])('takes %s for public', (address) => {
  expect(isPublicAddress(address)).toBe(true);
});

it('matches a listed host on any port, and a listed port alone', () => {
  const hosts = ['Hooks.Internal', '10.0.0.1:8080', '[fd00::1]:443'];
  expect(isListed(hosts, 'hooks.internal', '1')).toBe(true);
  expect(isListed(hosts, 'evil.hooks.internal', '1')).toBe(false);
  expect(isListed(hosts, '10.0.0.1', '8080')).toBe(true);
  expect(isListed(hosts, '10.0.0.1', '80')).toBe(false);
  expect(isListed(hosts, 'fd00::1', '443')).toBe(true);
});

const server = createServer((_request, response) => response.end('reached'));
const { port } = await listen(server);
afterAll(() => void server.close());

async function reach(host: string, allowHosts: string[] = []): Promise<string> {
  const dispatcher = guardedDispatcher({
    PUSH_ALLOW_HOSTS: allowHosts,
    PUSH_ALLOW_PUBLIC: true,
    CONNECT_TIMEOUT: 5000,
  });
  try {
    return await (await request(`http://${host}:${port}`, { dispatcher })).body.text();
  } finally {
    await dispatcher.close();
  }
}

it.each(['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]'])('refuses to connect to %s', async (host) => {
  await expect(reach(host)).rejects.toThrow(AddressRefused);
});

it('connects to a private address that is listed', async () => {
  expect(await reach('127.0.0.1', [`127.0.0.1:${port}`])).toBe('reached');
});
