export type { Run } from '#api';
export { freePorts } from '#local';
export { eventually } from './eventually.js';
export { createTestDatabase, startTestPostgres, type TestDatabase, type TestPostgres } from './test-database.js';
export {
  type ModelReply,
  type ModelRequest,
  type ModelScript,
  type ScriptedModel,
  startScriptedModel,
} from './scripted-model.js';
export { AppProcess } from './app-process.js';
export { Reply } from './replies.js';
export { serverSentEvents } from './server-sent-events.js';
export {
  type CallerOptions,
  type NetworkOptions,
  type RequestOptions,
  type SendOptions,
  startNetwork,
  TestNetwork,
} from './test-network.js';
