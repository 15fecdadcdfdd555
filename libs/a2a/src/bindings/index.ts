export { BindingsModule } from './bindings.module.js';
export { connectGrpc } from './grpc/server.js';
export { readBody, readJson, setBodyAside } from './http/body.js';
export type { HttpResponse } from './http/exchange.js';
export { sendEvents } from './http/sse.js';
export { documentAgents } from './openapi.js';
export { lastEventId } from './operations.js';
export { Refusal } from './refusal.js';
