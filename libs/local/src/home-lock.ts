import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { connect } from 'node:net';
import { listenAsLock } from './ports.js';

/**
 * The lock is a listening socket, because the system closes that however its owner ends, while a process id in a file
 * can come to mean another process. It is not kept in the folder, as a socket's path is limited to about 100 bytes.
 */
function socketPath(folder: string): string {
  const digest = createHash('sha256').update(realpathSync(folder)).digest('hex').slice(0, 32);
  return process.platform === 'linux' ? `\0rookery-${digest}` : `/tmp/rookery-${digest}.sock`;
}

export async function isLocked(folder: string): Promise<boolean> {
  const socket = connect(socketPath(folder));
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Gives the function that releases the lock, or nothing if another process holds it. */
export async function acquireLock(folder: string): Promise<(() => Promise<void>) | undefined> {
  const path = socketPath(folder);
  if (!path.startsWith('\0') && !(await isLocked(folder))) await rm(path, { force: true });
  const server = await listenAsLock({ path });
  if (!server) return undefined;
  return async () => {
    await once(server.close(), 'close');
  };
}
