export * from './card.js';
export { A2aError, type A2aErrorKind, invalidParams, taskNotFound, unavailable } from './errors.js';
export { checkJsonLimits, ObjectBudget, pruneJson } from './json-limits.js';
export { hasContent, joinMessages } from './messages.js';
export type * from './model.js';
export { bytes, handedOn, isObject, parseParams, protoMessage, repeated, struct } from './proto-json.js';
export { requestSchemas, ROLES, TASK_STATES } from './requests.js';
export * from './states.js';
export { FilesAside, InlineFile, jsonCopy, LARGE_INLINE_LENGTH, toJson } from './inline-files.js';
