import { setTimeout as sleep } from 'node:timers/promises';
import { QueryFailedError, QueryRunnerAlreadyReleasedError } from 'typeorm';

/** The database cannot be reached, or cannot keep up. */
export class DatabaseUnavailable extends Error {
  constructor(cause: unknown) {
    const { message, code } = cause as NodeJS.ErrnoException;
    super(`The database at DATABASE_URL is unavailable: ${message || code}`, { cause });
  }
}

/** Connection, resource, shutdown and lock classes; a read-only standby; then the socket's own errors. */
const TRANSIENT_CODE = /^(08|53|57|40|55P03|25006|25P03|E[A-Z_]+$)/;
/** node-postgres gives these no code. */
const TRANSIENT_MESSAGE = /^(Connection terminated|timeout e|Query read timeout|Client (has|was)|Cannot use a pool)/;

/** Whether the same query may succeed later. */
export function isUnavailable(error: unknown): boolean {
  if (error instanceof DatabaseUnavailable || error instanceof QueryRunnerAlreadyReleasedError) return true;
  if (error instanceof QueryFailedError) return isUnavailable(error.driverError);
  if (!(error instanceof Error)) return false;
  const { code } = error as NodeJS.ErrnoException;
  return code === undefined ? TRANSIENT_MESSAGE.test(error.message) : TRANSIENT_CODE.test(code);
}

const OUTAGE_RETRY_MS = 500;

/** Repeats a read until the database is back, or the task's signal aborts. The signal is only asked for then. */
export async function throughOutage<Value>(
  task: { readonly signal: AbortSignal },
  read: () => Promise<Value>,
): Promise<Value> {
  for (;;) {
    try {
      return await read();
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      await sleep(OUTAGE_RETRY_MS, undefined, { signal: task.signal });
    }
  }
}
