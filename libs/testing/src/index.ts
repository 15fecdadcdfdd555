export { freePorts } from '#local';
export { eventually } from './eventually.js';
export { createTestDatabase, startTestPostgres, type TestDatabase, type TestPostgres } from './test-database.js';
