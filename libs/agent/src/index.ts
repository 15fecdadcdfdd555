export { Content, file, joinChunks, type Output, partsOf, reply } from './content.js';
export { type AgentDeclaration, declarationOf } from './declaration.js';
export {
  Agent,
  type AgentHooks,
  AgentMetadata,
  type AgentOptions,
  Clarification,
  type Effects,
  EFFECTS,
  type Reading,
  Skill,
  type SkillDefinition,
  type SkillOptions,
} from './decorators.js';
export { CallFailure, type FailureDetails, failureIn, NOT_CONFIRMED, TaskFailure, TaskRejection } from './failures.js';
export type { Jsonified } from './json.js';
export {
  type Answer,
  type ArtifactOptions,
  type AskOptions,
  type CallOptions,
  type CallResult,
  Chunk,
  type StepOptions,
  type TaskContext,
} from './task-context.js';
export { type Language, languageOf } from './language/language.js';
export { bareReply, readYesOrNo } from './language/yes-or-no.js';
export { normalize } from './language/normalize.js';
export { type Duration, millisecondsOf } from './duration.js';
export type { ApprovalDecision, ApprovalOptions, Callback, CallbackOptions, WaitingFor } from './waits.js';
export { isRoutable } from './routable.js';
