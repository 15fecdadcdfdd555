import { Global, Module } from '@nestjs/common';
import { BudgetRepository, UsageRepository } from '#persistence';
import { BudgetsController } from './budgets.controller.js';
import { BudgetsService } from './budgets.service.js';
import { UsageController } from './usage.controller.js';
import { UsageService } from './usage.service.js';

@Global()
@Module({
  controllers: [BudgetsController, UsageController],
  providers: [BudgetRepository, BudgetsService, UsageRepository, UsageService],
  exports: [UsageRepository, UsageService],
})
export class UsageModule {}
