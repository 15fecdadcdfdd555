import { Body, Delete, Get, Param, Put, Query } from '@nestjs/common';
import { type Budget, budgetSchema, type Page, pageSchema } from '#api';
import { type Caller, CurrentCaller, RequireAnyScope, TracedCaller } from '#auth';
import { ApiController, Operation } from '../api/operation.js';
import { BudgetsService } from './budgets.service.js';
import { budgetName, budgetsQuery, type BudgetsQuery, type NewBudget, newBudgetSchema } from './usage.schemas.js';

const Name = () => Param('name', { schema: budgetName });

@ApiController('Usage', 'budgets')
@RequireAnyScope('admin', 'operator')
export class BudgetsController {
  constructor(private readonly budgets: BudgetsService) {}

  @Get()
  @Operation({
    summary: 'List budgets',
    description: "Those of the caller's tenant.",
    response: pageSchema(budgetSchema),
  })
  list(@CurrentCaller() caller: Caller, @Query({ schema: budgetsQuery }) query: BudgetsQuery): Promise<Page<Budget>> {
    return this.budgets.list(caller, query);
  }

  @Get(':name')
  @Operation({ summary: 'Get a budget', description: 'With what is spent of it.', response: budgetSchema })
  get(@CurrentCaller() caller: Caller, @Name() name: string): Promise<Budget> {
    return this.budgets.get(caller, name);
  }

  @Put(':name')
  @Operation({
    summary: 'Save a budget',
    description: 'It counts what its period has used already. A task that would pass it fails with `budget_exceeded`.',
    response: budgetSchema,
  })
  save(
    @TracedCaller() caller: Caller,
    @Name() name: string,
    @Body({ schema: newBudgetSchema }) budget: NewBudget,
  ): Promise<Budget> {
    return this.budgets.save(caller, name, budget);
  }

  @Delete(':name')
  @Operation({ summary: 'Delete a budget', description: 'The record of usage stays.', status: 204 })
  delete(@TracedCaller() caller: Caller, @Name() name: string): Promise<void> {
    return this.budgets.delete(caller, name);
  }
}
