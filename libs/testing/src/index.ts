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
