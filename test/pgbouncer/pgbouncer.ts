import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { eventually, freePorts } from 'rookery/testing';

/** PgBouncer in transaction mode on loopback, with so few server connections that its clients must share them. */
export async function startPgBouncer(databaseUrl: string): Promise<{ url: string; stop(): Promise<void> }> {
  const url = new URL(databaseUrl);
  const folder = await mkdtemp(join(tmpdir(), 'rookery-pgbouncer-'));
  const [port] = await freePorts(1);
  const config = `
[databases]
* = host=${url.hostname} port=${url.port} user=${url.username} password=${decodeURIComponent(url.password)}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 3
; Nothing that a session set survives its transaction, even by luck.
server_reset_query_always = 1
`;
  await writeFile(join(folder, 'pgbouncer.ini'), config);
  // It refuses to stay root.
  const user = process.getuid?.() === 0 ? ['--user', 'nobody'] : [];
  const child = spawn('pgbouncer', ['--quiet', ...user, join(folder, 'pgbouncer.ini')], { stdio: 'inherit' });
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
    await rm(folder, { recursive: true });
  };

  url.port = String(port);
  await eventually(async () => {
    const client = new pg.Client(url.href);
    await client.connect();
    await client.end();
  }).catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  return { url: url.href, stop };
}
