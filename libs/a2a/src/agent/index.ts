export { Content, file, joinChunks, type Output, partsOf, reply } from './content.js';
export {
  Agent,
  type AgentHooks,
  type AgentOptions,
  Clarification,
  type Effects,
  type Reading,
  Skill,
  type SkillDefinition,
  type SkillOptions,
} from './decorators.js';
export { CallFailure, type FailureDetails, failureIn, TaskFailure, TaskRejection } from './failures.js';
export type { Jsonified } from './json.js';
export { type Language, languageOf } from '#routing';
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
