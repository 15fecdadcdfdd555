import { Injectable, NotFoundException } from '@nestjs/common';
import type { Budget, Page } from '#api';
import { AuditLog } from '#audit';
import type { Caller } from '#auth';
import { BudgetRepository, type BudgetRow, Database } from '#persistence';
import { pageOf } from '../api/page.js';
import type { BudgetsQuery, NewBudget } from './usage.schemas.js';

@Injectable()
export class BudgetsService {
  constructor(
    private readonly budgets: BudgetRepository,
    private readonly audit: AuditLog,
    private readonly database: Database,
  ) {}

  async list({ tenant }: Caller, { limit, cursor }: BudgetsQuery): Promise<Page<Budget>> {
    const rows = await this.budgets.list(tenant, { after: cursor, limit: limit + 1 });
    return pageOf(rows.map(budgetView), limit, ({ name }) => name);
  }

  async get({ tenant }: Caller, name: string): Promise<Budget> {
    const [row] = await this.budgets.list(tenant, { name });
    if (!row) throw noSuchBudget(name);
    return budgetView(row);
  }

  async save(caller: Caller, name: string, { tokens, cost, ...scope }: NewBudget): Promise<Budget> {
    const row: BudgetRow = { name, unit: cost === undefined ? 'tokens' : 'cost', amount: cost ?? tokens!, ...scope };
    await this.database.dataSource.transaction(async (transaction) => {
      await this.budgets.save(caller.tenant, row, transaction);
      await this.audit.record(
        { action: 'budget.saved', caller, detail: { name, tokens, cost, ...scope } },
        transaction,
      );
    });
    return this.get(caller, name);
  }

  delete(caller: Caller, name: string): Promise<void> {
    return this.database.dataSource.transaction(async (transaction) => {
      if (!(await this.budgets.delete(caller.tenant, name, transaction))) throw noSuchBudget(name);
      await this.audit.record({ action: 'budget.deleted', caller, detail: { name } }, transaction);
    });
  }
}

const noSuchBudget = (name: string) => new NotFoundException(`There is no budget "${name}"`);

function budgetView({ name, unit, amount, per, subject, agent, spent }: BudgetRow & { spent: number | null }): Budget {
  return {
    name,
    [unit]: amount,
    per,
    subject: subject ?? undefined,
    agent: agent ?? undefined,
    spent: spent ?? undefined,
  };
}
