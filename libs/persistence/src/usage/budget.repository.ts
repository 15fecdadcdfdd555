import { Injectable } from '@nestjs/common';
import type { EntityManager } from 'typeorm';
import { Database } from '../database/database.js';
import { lockTenant, periodOf, spentIn } from '../spending/budget-clauses.js';

export interface BudgetRow {
  name: string;
  unit: 'tokens' | 'cost';
  amount: number;
  per: 'run' | 'day' | 'month';
  subject?: string | null;
  agent?: string | null;
}

@Injectable()
export class BudgetRepository {
  constructor(private readonly database: Database) {}

  /** By name. `spent` is that of the current day or month, and null for a budget per run. */
  list(
    tenant: string,
    { name, after, limit = 1 }: { name?: string; after?: string; limit?: number },
  ): Promise<(BudgetRow & { spent: number | null })[]> {
    return this.database.query(
      `SELECT name, unit, amount::float8, per, subject, agent,
         CASE WHEN per <> 'run' THEN coalesce(p.spent, ${spentIn('NULL')})::float8 END AS spent
       FROM rookery.budgets b LEFT JOIN rookery.budget_periods p ON p.budget_id = b.id AND p.period = ${periodOf('NULL')}
       WHERE tenant = $1 AND ($2::text IS NULL OR name = $2) AND ($3::text IS NULL OR name > $3) ORDER BY name LIMIT $4`,
      [tenant, name, after, limit],
    );
  }

  /** What a replaced budget had spent is added up anew, since it may now cover other calls. */
  async save(tenant: string, budget: BudgetRow, transaction: EntityManager): Promise<void> {
    const { name, unit, amount, per, subject, agent } = budget;
    await this.delete(tenant, name, transaction);
    await transaction.query(
      'INSERT INTO rookery.budgets (tenant, name, unit, amount, per, subject, agent) VALUES ($1, $2, $3, $4, $5, $6, $7)',
      [tenant, name, unit, amount, per, subject, agent],
    );
  }

  /** Gives whether there was one. */
  async delete(tenant: string, name: string, transaction: EntityManager): Promise<boolean> {
    await transaction.query(`SELECT ${lockTenant('$1')}`, [tenant]);
    const [, count] = await transaction.query<[unknown, number]>(
      'DELETE FROM rookery.budgets WHERE tenant = $1 AND name = $2',
      [tenant, name],
    );
    return count > 0;
  }
}
