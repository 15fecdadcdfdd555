import type pg from 'pg';

const direct = new WeakSet<pg.ClientBase>();

/** For each new connection. A pooler makes up the process id that it tells its client, so the two ids then differ. */
export function noteBackend(client: pg.Client, backendPid: number): void {
  if (Reflect.get(client, 'processID') === backendPid) direct.add(client);
}

/** Whether the connection has a session of its own, which keeps its locks and prepared statements, and ends with it. */
export function isDirect(client: pg.ClientBase): boolean {
  return direct.has(client);
}
