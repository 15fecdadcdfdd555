export * from './audit/index.js';
export { Database, type DatabaseSettings } from './database/database.js';
export { DatabaseUnavailable, isUnavailable } from './database/unavailable.js';
export * from './identity/index.js';
export * from './operations/index.js';
export * from './push/index.js';
export * from './registry/index.js';
export * from './tasks/index.js';
export * from './workflows/index.js';
