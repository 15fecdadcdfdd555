/**
 * The query that renews all of one replica's leases, for a thread that knows only the replica's name. A lease that has
 * expired stays so: the whole process was frozen, and its tasks are others' to take.
 */
export function replicaRenewal(
  replica: string,
  agents: string[],
  leaseMs: number,
): { text: string; values: unknown[] } {
  return {
    text: `
      UPDATE rookery.tasks SET lease_until = now() + $3 * interval '1 ms' WHERE id = ANY (ARRAY(
        SELECT id FROM rookery.tasks WHERE agent = ANY ($2) AND lease_until > now() AND starts_with(worker, $1)
        FOR NO KEY UPDATE SKIP LOCKED
      ))`,
    values: [`${replica}/`, agents, leaseMs],
  };
}
