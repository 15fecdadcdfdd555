export { FairQueue } from './fair-queue.js';
export { FairShare, type Party, Reservation } from './fair-share.js';
export { Holdings } from './holdings.js';
export { JsonWeigher, OBJECT_WEIGHT, weighJson } from './json-weight.js';
export { memoryBudgetOf, memoryLimitOf, type MemorySettings, overdrawWhenPossible } from './memory-budget.js';
export { refusalOf, RequestMemory } from './request-memory.js';
