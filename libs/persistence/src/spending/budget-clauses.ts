/** Pieces of SQL about the budget `b`. Days and months are those of UTC. */

/** Whether the budget covers the calls of this user and agent. */
export const covers = (subject: string, agent: string): string =>
  `(b.subject IS NULL OR b.subject = ${subject}) AND (b.agent IS NULL OR b.agent = ${agent})`;

/** The name of the budget's current period. */
export const periodOf = (run: string): string =>
  `CASE b.per WHEN 'run' THEN ${run}::text ELSE date_trunc(b.per, now() AT TIME ZONE 'UTC')::date::text END`;

/** What the rows of usage add up to in that period. */
export function spentIn(run: string): string {
  const sum = `SELECT coalesce(sum(CASE b.unit WHEN 'cost' THEN u.cost ELSE u.input_tokens + u.output_tokens END), 0)
    FROM rookery.model_usage u WHERE u.tenant = b.tenant AND ${covers('u.subject', 'u.agent')}`;
  return `CASE b.per WHEN 'run' THEN (${sum} AND u.run_id = ${run})
    ELSE (${sum} AND u.at >= date_trunc(nullif(b.per, 'run'), now(), 'UTC')) END`;
}

/** Puts one tenant's reservations, settlements and changes of budgets in a row, until the transaction ends. */
export const lockTenant = (tenant: string): string => `pg_advisory_xact_lock(1798934400, hashtext(${tenant}))`;
