// The public API: all that `import … from 'rookery'` gives. What only the platform's own apps need is in index.ts.

// Writing agents.
export * from './agent/index.js';
export { Settings } from '#config';
export { eraseWithUser, migrate } from '#persistence';
export { Metrics, type Span, type SpanAttributes } from '#telemetry';

// Serving them, as an app of their own or inside an existing one.
export { A2aModule, type A2aModuleOptions } from './a2a.module.js';
export { App, type AppDefinition, defineApp } from './app/app.js';
export { RunningApp } from './app/running-app.js';
export { connectGrpc } from './bindings/grpc/server.js';
export { documentAgents } from './bindings/openapi.js';

// Routes of your own, beside the agents'.
export { type Caller, CurrentCaller, hasScope, JwtGuard, permissionOf, Public, RequireScopes } from '#auth';
export { LocalAgents } from './app/local-agents.js';

// The protocol.
export { A2aError, type A2aErrorKind } from '#protocol';
export type * from '#protocol';
export { isAtRest, isTerminal, isWaiting, stateOf, type TaskState } from '#protocol';
