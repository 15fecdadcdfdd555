// What the REST API answers with. The orchestrator documents its routes by these schemas, and its clients import only
// the types. The console's types are checked for a browser, so nothing here imports more than zod and the states.
export * from './agents.js';
export * from './approvals.js';
export * from './audit.js';
export * from './files.js';
export * from './conversations.js';
export * from './identity.js';
export * from './page.js';
export * from './problem.js';
export type * from './requests.js';
export * from './runs.js';
export * from './schedules.js';
export * from './tasks.js';
export * from './webhooks.js';
export * from './usage.js';
export * from './workflows.js';
