export { type Caller, hasScope } from '#auth';
export { Settings } from '#config';
export * from './agent/index.js';
export type { Attempt, CallRecord, Entry } from './journal/entries.js';
export * from './peers/index.js';
export { A2aError, type A2aErrorKind } from './protocol/errors.js';
export type * from './protocol/model.js';
export { isAtRest, isTerminal, isWaiting, stateOf, type TaskState, WIRE_STATES } from './protocol/states.js';
export type { RequestContext } from './tasks/request-context.js';
