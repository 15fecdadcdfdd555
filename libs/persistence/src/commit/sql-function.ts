import { hash } from 'node:crypto';
import type { EntityManager } from 'typeorm';

export interface SqlFunction {
  name: string;
  /** All that follows the name in `CREATE FUNCTION`. */
  definition: string;
}

/** Settings under which a function reads each table by the one index that gives its order, whatever the statistics say. */
export const INDEX_ORDER = `SET plan_cache_mode = force_generic_plan SET jit = off SET enable_seqscan = off
  SET enable_bitmapscan = off SET enable_sort = off SET enable_incremental_sort = off`;

/**
 * A database function that changes with the code. Its name ends in a digest of its text, so during a rolling update
 * each release calls its own, and editing it needs no migration.
 */
export function sqlFunction(name: string, definition: string): SqlFunction {
  return { name: `rookery.${name}_${hash('sha256', definition).slice(0, 8)}`, definition };
}

export async function install({ name, definition }: SqlFunction, transaction: EntityManager): Promise<void> {
  const [{ missing }] = await transaction.query<[{ missing: boolean }]>('SELECT to_regproc($1) IS NULL AS missing', [
    name,
  ]);
  if (missing) await transaction.query(`CREATE FUNCTION ${name} ${definition}`);
}
