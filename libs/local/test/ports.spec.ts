import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, it } from 'vitest';
import { busyPorts, freePorts, LOOPBACK, portRange } from '../src/ports.js';

it('never gives a port twice, even before anyone listens on it', async () => {
  const ranges = await Promise.all([25, ...Array<number>(40).fill(3)].map((count) => freePorts(count)));
  expect(new Set(ranges.flat()).size).toBe(25 + 40 * 3);
  for (const range of ranges) expect(range).toEqual(portRange(range[0], range.length));
});

it('tells which ports are in use', async () => {
  const ports = await freePorts(3);
  const server = createServer().listen(ports[1], LOOPBACK);
  await once(server, 'listening');
  expect(await busyPorts(ports)).toEqual([ports[1]]);
  server.close();
});

it('closes the port that reserves a block, once the block is released', async () => {
  const release = new AbortController();
  const [first] = await freePorts(3, release.signal);
  const lock = 21_000 + (first - 22_000) / 10;
  expect(await busyPorts([lock])).toEqual([lock]);
  release.abort();
  expect(await busyPorts([lock])).toEqual([]);
});
