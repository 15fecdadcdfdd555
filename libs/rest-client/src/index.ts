// `rookery/client`. It runs in browsers too, so it imports nothing of the platform but types.
export type * from '#api';
export { RookeryClient } from './rookery-client.js';
export { RookeryError } from './rookery-error.js';
export type { NumberedRunEvent, StreamOptions } from './run-events.js';
export { type CallOptions, type ClientOptions, newKey, path, type Query, type RequestOptions } from './transport.js';
