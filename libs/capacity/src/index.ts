export { claimPicked } from './claim-picked.js';
export { FairQueue } from './fair-queue.js';
export { FairShare, type Party, Reservation, TASK_OVERDRAFT } from './fair-share.js';
export { Holdings } from './holdings.js';
export { JsonWeigher, MEMBER_WEIGHT, OBJECT_WEIGHT, weighJson, weighStructure } from './json-weight.js';
export { KeyWeigher } from './key-weight.js';
export { flowInTurns, LARGE_WORK_BYTES, turnForLargeWork } from './large-work.js';
export { memoryBudgetOf, memoryLimitOf, type MemorySettings, overdrawWhenPossible } from './memory-budget.js';
export { BODY_COPIES, lackOfMemory, RequestMemory } from './request-memory.js';
