import type * as inspector from 'node:inspector';
import type * as threads from 'node:worker_threads';
import type pg from 'pg';

/** One app, as the thread is told of it. */
export interface Watched {
  /** Counts the rounds of the app's own heartbeat that succeeded. It is negative once the app needs no more watching. */
  beats: Int32Array;
  /** The process's uptime when the count began. The thread may start long after, with the event loop already blocked. */
  sinceMs: number;
  leaseMs: number;
  limitMs: number;
  /** The renewal goes to each of the database's servers, and only the primary takes it. */
  servers: pg.ClientConfig[];
  renewal: pg.QueryConfig;
  /** An expression that has the main thread note whose code it is running. */
  sample: string;
}

/**
 * The watchdog thread's whole program. It is started from its text, so it may use nothing outside itself. It renews an
 * app's leases while that app's heartbeat is late.
 */
export function watchdogThread(require: NodeJS.Require, pgPath: string): void {
  const { parentPort } = require('node:worker_threads') as typeof threads;
  const { Client } = require(pgPath) as typeof pg;

  parentPort!.on('message', ({ beats, sinceMs, leaseMs, limitMs, servers, renewal, sample }: Watched) => {
    let seen = { beat: 0, at: sinceMs };
    let [renewing, sampling] = [false, false];
    const timer = setInterval(() => {
      const beat = Atomics.load(beats, 0);
      if (beat < 0) return clearInterval(timer);
      const now = process.uptime() * 1000;
      if (beat !== seen.beat) seen = { beat, at: now };
      const lateMs = now - seen.at;
      // A beat is due every fifth of a lease, and the renewal must land within the lease's assured part.
      if (lateMs < leaseMs / 4 || lateMs > limitMs || renewing) return;

      renewing = true;
      const renewals = servers.map(async (server) => {
        const client = new Client(server).on('error', () => {});
        await client
          .connect()
          .then(() => client.query(renewal))
          .finally(() => void client.end());
      });
      // After a failure, the next tick tries again.
      void Promise.any(renewals)
        .catch(() => {})
        .finally(() => setTimeout(() => (renewing = false), leaseMs / 10));

      if (sampling || !process.features.inspector) return;
      sampling = true;
      // The inspector is the one way to interrupt running JavaScript. No port is opened.
      const session = new (require('node:inspector') as typeof inspector).Session();
      session.connectToMainThread();
      session.post('Runtime.evaluate', { expression: sample }, () => {
        session.disconnect();
        sampling = false;
      });
    }, leaseMs / 50);
  });
}
