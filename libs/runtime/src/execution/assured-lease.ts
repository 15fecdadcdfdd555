/** Time for a renewal that is due to get through on a new connection, however short the lease. */
const LEAST_MS = 1500;

/** The first part of a lease, which is never cut short, not even for a replica that seems to be dead. */
export function assuredMs(leaseMs: number): number {
  return Math.min(leaseMs, Math.max(leaseMs * 0.4, LEAST_MS));
}
