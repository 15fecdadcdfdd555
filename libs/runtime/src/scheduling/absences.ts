import type { Absent, DeadReplica } from '#persistence';
import { assuredMs } from '../execution/assured-lease.js';

/** The share of a lease's assured part that an absent replica gets to connect again. */
const GRACE = 0.6;

/** Judges, from one survey to the next, which absent replicas are dead. Times are by the database's clock. */
export class Absences {
  private foundAt = new Map<string, number>();

  /**
   * A replica is dead once it has been absent in every survey for a grace, and has renewed nothing for the assured part
   * of its lease. One that has renewed a lease while absent lives, and only lacks its presence.
   */
  judge(absent: Absent[], now: number): { dead: DeadReplica[]; nextInMs: number } {
    this.foundAt = new Map(absent.map(({ replica }) => [replica, this.foundAt.get(replica) ?? now]));
    const dead: DeadReplica[] = [];
    let nextInMs = Infinity;
    for (const { replica, leaseMs, leasedAt } of absent) {
      const [foundAt, assured] = [this.foundAt.get(replica)!, assuredMs(leaseMs)];
      if (leasedAt.getTime() > foundAt) continue;
      const leftMs = Math.max(foundAt + assured * GRACE, leasedAt.getTime() + assured) - now;
      if (leftMs < 0) dead.push({ replica, leaseMs, silentSince: new Date(Math.min(foundAt, now - assured)) });
      else nextInMs = Math.min(nextInMs, leftMs + 1);
    }
    return { dead, nextInMs };
  }

  /** Starts every grace again. */
  forget(): void {
    this.foundAt.clear();
  }
}
