export { AgentAddresses } from '../cards/agent-addresses.js';
export { AgentCards } from '../cards/agent-cards.js';
export { BindingsModule } from './bindings.module.js';
export type { EventStream } from './event-stream.js';
export { connectGrpc } from './grpc/server.js';
export type { HttpResponse } from './http/exchange.js';
export { sendEvents } from './http/sse.js';
export { documentAgents } from './openapi.js';
export { lastEventId } from './operations.js';
