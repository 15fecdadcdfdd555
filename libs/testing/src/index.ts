export type { Run } from '#api';
export { freePorts } from '#local';
export { eventually } from './eventually.js';
export { createTestDatabase, startTestPostgres, type TestDatabase, type TestPostgres } from './test-database.js';
export * from './scripted-model.js';
export { AppProcess } from './app-process.js';
export { Reply } from './replies.js';
export { serverSentEvents } from './server-sent-events.js';
export * from './test-network.js';
