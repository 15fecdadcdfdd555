import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ListenOptions, type Server } from 'node:net';
import { LocalError } from './local-error.js';

export const LOOPBACK = '127.0.0.1';

/** An app listens on three consecutive ports: HTTP, gRPC and metrics. */
export const PORTS_PER_APP = 3;

// Below every system's ephemeral range, so that an outgoing connection never takes a port that was handed out.
const FIRST_LOCK = 21_000;
const FIRST_PORT = 22_000;
const BLOCKS = 1000;
const BLOCK_SIZE = 10;
const TRIES = 200;

/**
 * Consecutive loopback ports that are free, and that no other caller on this machine is given while this process lives,
 * so a server can be stopped and started again on them. Each block of ports is reserved by listening on its lock port.
 * `release` ends the reservation early, and closes that port.
 */
export async function freePorts(count = PORTS_PER_APP, release?: AbortSignal): Promise<[number, ...number[]]> {
  const blocks = Math.ceil(count / BLOCK_SIZE);
  for (let tries = 0; tries < TRIES; tries++) {
    const block = randomInt(BLOCKS - blocks + 1);
    const first = FIRST_PORT + block * BLOCK_SIZE;
    const locks = await Promise.all(portRange(FIRST_LOCK + block, blocks).map(occupy));
    if (locks.every(Boolean) && (await busyPorts(portRange(first, count))).length === 0) {
      release?.addEventListener('abort', () => locks.forEach((lock) => lock?.close()));
      return [first, ...portRange(first + 1, count - 1)];
    }
    for (const lock of locks) lock?.close();
  }
  throw new LocalError(`Found no ${count} consecutive free ports from ${FIRST_PORT} on.`);
}

export function portRange(first: number, count: number): number[] {
  return Array.from({ length: count }, (_, offset) => first + offset);
}

export async function isFree(port: number): Promise<boolean> {
  const server = await occupy(port);
  if (server) await once(server.close(), 'close');
  return server !== undefined;
}

export async function busyPorts(ports: readonly number[]): Promise<number[]> {
  const free = await Promise.all(ports.map(isFree));
  return ports.filter((_, index) => !free[index]);
}

async function occupy(port: number): Promise<Server | undefined> {
  return (await listenAsLock({ port, host: LOOPBACK }))?.unref();
}

/** Holds an address by listening on it. Gives nothing if another socket has it. */
export async function listenAsLock(address: ListenOptions): Promise<Server | undefined> {
  const server = createServer((socket) => socket.destroy());
  try {
    await once(server.listen(address), 'listening');
    return server;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return undefined;
    throw error;
  }
}
