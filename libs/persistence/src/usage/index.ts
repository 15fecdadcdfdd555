export { BudgetRepository, type BudgetRow } from './budget.repository.js';
export { type Payer, type Reservation, type ReservationRequest, SpendingRepository } from './spending.repository.js';
export { type UsageFilter, type UsageGrouping, UsageRepository, type UsageTotal } from './usage.repository.js';
