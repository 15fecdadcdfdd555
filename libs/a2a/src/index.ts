// `#a2a`: the public API, and the internals that the orchestrator is built on. The package does not export this file.
export * from './public.js';

export * from './bindings/index.js';
export { effectsSchema } from './cards/skills-extension.js';
export type { CallRecord, Entry } from './journal/entries.js';
export { Journal } from './journal/journal.js';
export { TaskRecord } from './journal/task-record.js';
export { CALL_PREFIX } from './observers/run-trace.js';
export * from './peers/index.js';
export { CARD_PATH, FORMER_CARD_PATH } from './protocol/card.js';
export { checkJsonLimits } from './protocol/json-limits.js';
export { requestSchemas } from './protocol/requests.js';
export { WIRE_STATES } from './protocol/states.js';
export type { RequestContext } from './tasks/request-context.js';
export type { EventStream } from './tasks/task-stream.js';
export { TaskService } from './tasks/task.service.js';
export { Intake } from './tasks/intake.js';
