export { LocalError } from './local-error.js';
export { freePorts, LOOPBACK } from './ports.js';
export { EmbeddedPostgres } from './postgres/embedded-postgres.js';
