import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../database/database.js';
import { USAGE_CHANNEL } from './spending.repository.js';

const GROUPINGS = {
  model: 'model',
  agent: 'agent',
  subject: 'subject',
  run: 'run_id',
  task: 'task_id',
  day: `(at AT TIME ZONE 'UTC')::date`,
};

export type UsageGrouping = keyof typeof GROUPINGS;

export interface UsageFilter {
  tenant: string;
  since?: Date;
  until?: Date;
  subject?: string;
  agent?: string;
  model?: string;
  runId?: string;
  taskId?: string;
}

export interface UsageTotal {
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /** Of the calls that have a price, and null if none has. */
  cost: number | null;
  unpricedCalls: number;
}

const TOTALS = `count(*)::float8 AS calls, coalesce(sum(input_tokens), 0)::float8 AS "inputTokens",
  coalesce(sum(output_tokens), 0)::float8 AS "outputTokens", sum(cost)::float8 AS cost,
  (count(*) - count(cost))::float8 AS "unpricedCalls"`;

const MATCHING = `rookery.model_usage WHERE tenant = $1
  AND ($2::timestamptz IS NULL OR at >= $2) AND ($3::timestamptz IS NULL OR at < $3)
  AND ($4::text IS NULL OR subject = $4) AND ($5::text IS NULL OR agent = $5) AND ($6::text IS NULL OR model = $6)
  AND ($7::uuid IS NULL OR run_id = $7) AND ($8::uuid IS NULL OR task_id = $8)`;

function valuesOf({ tenant, since, until, subject, agent, model, runId, taskId }: UsageFilter): unknown[] {
  return [tenant, since, until, subject, agent, model, runId, taskId];
}

/** What models have used. */
@Injectable()
export class UsageRepository {
  constructor(private readonly database: Database) {}

  async total(filter: UsageFilter): Promise<UsageTotal> {
    return (await this.database.query<UsageTotal>(`SELECT ${TOTALS} FROM ${MATCHING}`, valuesOf(filter)))[0]!;
  }

  /** The largest groups first, or the latest days. */
  groups(filter: UsageFilter, by: UsageGrouping, limit: number): Promise<(UsageTotal & { key: string })[]> {
    const order = by === 'day' ? '1 DESC' : 'sum(input_tokens + output_tokens) DESC, 1';
    return this.database.query(
      `SELECT coalesce(${GROUPINGS[by]}::text, '') AS key, ${TOTALS} FROM ${MATCHING} GROUP BY 1 ORDER BY ${order} LIMIT $9`,
      [...valuesOf(filter), limit],
    );
  }

  async any(): Promise<boolean> {
    return (await this.database.query('SELECT FROM rookery.model_usage LIMIT 1')).length > 0;
  }

  /** Hints that a process has recorded its first call. Returns the function that stops listening. */
  onFirstUse(listener: () => void): () => void {
    return this.database.listen(USAGE_CHANNEL, listener);
  }

  /** The amounts are the tenant's, and stay. */
  async forgetUser(
    { tenant, issuer, subject }: { tenant: string; issuer: string; subject: string },
    transaction: EntityManager,
  ): Promise<void> {
    await transaction.query(
      `UPDATE rookery.model_usage SET issuer = '', subject = '', task_id = NULL, run_id = NULL
       WHERE tenant = $1 AND issuer = $2 AND subject = $3`,
      [tenant, issuer, subject],
    );
  }

  /** Gives how many rows of usage it deleted. Those of the current month stay, since budgets add them up. */
  async deleteBefore(cutoff: Date, limit: number): Promise<number> {
    const deleted = await this.database.query(
      `WITH periods AS (DELETE FROM rookery.budget_periods WHERE opened_at < now() - interval '32 days'),
       reservations AS (DELETE FROM rookery.budget_reservations WHERE expires_at < now())
       DELETE FROM rookery.model_usage WHERE id = ANY (ARRAY(
         SELECT id FROM rookery.model_usage WHERE at < least($1, date_trunc('month', now(), 'UTC'))
         LIMIT $2 FOR UPDATE SKIP LOCKED
       )) RETURNING id`,
      [cutoff, limit],
    );
    return deleted.length;
  }
}
