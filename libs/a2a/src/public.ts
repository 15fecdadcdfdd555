// The public API: all that `import … from 'rookery'` gives.

// Writing agents.
export {
  Agent,
  type AgentHooks,
  type AgentOptions,
  type Answer,
  type ArtifactOptions,
  type ApprovalDecision,
  type ApprovalOptions,
  type AskOptions,
  type Callback,
  type CallbackOptions,
  type Duration,
  type WaitingFor,
  CallFailure,
  type CallOptions,
  type CallResult,
  Chunk,
  Clarification,
  Content,
  type Effects,
  type FailureDetails,
  failureIn,
  file,
  joinChunks,
  type Jsonified,
  type Language,
  languageOf,
  NOT_CONFIRMED,
  type Output,
  partsOf,
  type Reading,
  readYesOrNo,
  reply,
  Skill,
  type SkillConcurrency,
  type SkillDefinition,
  type SkillOptions,
  type StepOptions,
  type TaskContext,
  type TaskFiles,
  type FileOptions,
  type StoredFile,
  TaskFailure,
  TaskRejection,
} from '#agent';
export { defineSettings, setting, Settings } from '#config';
export { eraseWithUser, migrate, poolConfig } from '#persistence';
export { Metrics, type Span, type SpanAttributes } from '#telemetry';

// Serving them, as an app of their own or inside an existing one.
export { A2aModule, type A2aModuleOptions } from './a2a.module.js';
export { App, type AppDefinition, defineApp } from './app/app.js';
export { RunningApp } from './app/running-app.js';
export { connectGrpc } from './bindings/grpc/server.js';
export { documentAgents } from './bindings/openapi.js';

// Routes of your own, beside the agents'.
export {
  type Caller,
  CallerStrategy,
  CurrentCaller,
  hasScope,
  JwtGuard,
  permissionOf,
  Public,
  RequireScopes,
  type StrategyUser,
} from '#auth';
export { LocalAgents } from './app/local-agents.js';

// The protocol.
export {
  A2aError,
  type A2aErrorKind,
  type Artifact,
  type GetTaskRequest,
  isAtRest,
  isTerminal,
  isWaiting,
  type ListTasksRequest,
  type ListTasksResponse,
  type Message,
  type Metadata,
  type Part,
  type SendMessageRequest,
  type SendMessageResponse,
  stateOf,
  type StreamResponse,
  type Task,
  type TaskArtifactUpdateEvent,
  type TaskPushNotificationConfig,
  type TaskState,
  type TaskStatus,
  type TaskStatusUpdateEvent,
  type WireState,
} from '#protocol';
