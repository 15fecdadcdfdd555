export { BudgetRepository, type BudgetRow } from './budget.repository.js';
export { type Payer, type Reservation, SpendingRepository } from './spending.repository.js';
export { UsageRepository } from './usage.repository.js';
