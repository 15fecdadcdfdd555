export { Content, file, joinChunks, type Output, partsOf, reply } from './content.js';
export { type AgentDeclaration, declarationOf } from './declaration.js';
export * from './decorators.js';
export { CallFailure, type FailureDetails, failureIn, NOT_CONFIRMED, TaskFailure, TaskRejection } from './failures.js';
export type { Jsonified } from './json.js';
export * from './task-context.js';
export { type Language, languageOf } from './language/language.js';
export { bareReply, CONFIRMATION, readYesOrNo } from './language/yes-or-no.js';
export { normalize } from './language/normalize.js';
