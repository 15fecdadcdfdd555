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
export type { Jsonified } from './json.js';
export { CallFailure, type FailureDetails, failureIn, NOT_CONFIRMED, TaskFailure, TaskRejection } from './failures.js';
export { type Language, languageOf, readYesOrNo } from '#routing';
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
