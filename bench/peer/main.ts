// The peer: the official SDK on Express. With DATABASE_URL it uses its PostgreSQL store, and without, its memory store.
import { promisify } from 'node:util';
import { AgentCard } from '@a2a-js/sdk';
import { DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { DatabaseTaskStore } from '@a2a-js/sdk/server/database';
import { jsonRpcHandler, restHandler } from '@a2a-js/sdk/server/express';
import { A2AService, grpcService } from '@a2a-js/sdk/server/grpc';
import { Server, ServerCredentials } from '@grpc/grpc-js';
import express from 'express';
import { Kysely, PostgresDialect } from 'kysely';
import pg from 'pg';
import { authentication } from './authentication.js';
import { executors } from './executors.js';

const { DATABASE_URL, PORT, PUBLIC_KEY = '' } = process.env;
const port = Number(PORT);
const { middleware, httpUser, grpcUser } = authentication(PUBLIC_KEY);

const store = DATABASE_URL
  ? new DatabaseTaskStore(
      new Kysely({ dialect: new PostgresDialect({ pool: new pg.Pool({ connectionString: DATABASE_URL }) }) }),
    )
  : new InMemoryTaskStore();

function handlerOf(name: keyof typeof executors): DefaultRequestHandler {
  const url = `http://127.0.0.1:${port}/agents/${name}`;
  const supportedInterfaces = [
    { url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' },
    { url, protocolBinding: 'JSONRPC', protocolVersion: '0.3' },
    { url, protocolBinding: 'HTTP+JSON', protocolVersion: '1.0' },
    { url: `127.0.0.1:${port + 1}`, protocolBinding: 'GRPC', protocolVersion: '1.0' },
  ];
  const card = AgentCard.fromJSON({ name, version: '1.0.0', capabilities: { streaming: true }, supportedInterfaces });
  return new DefaultRequestHandler(card, store, executors[name]);
}

const grpc = new Server();
grpc.addService(A2AService, grpcService({ requestHandler: handlerOf('echo'), userBuilder: grpcUser }));
await promisify(grpc.bindAsync.bind(grpc))(`127.0.0.1:${port + 1}`, ServerCredentials.createInsecure());

const app = express();
app.get('/health/:probe', (_, response) => void response.end());
app.use(middleware);
// The SDK's own parser stops at 100 kB, and leaves alone a body that has been read.
app.use('/agents/probe', express.json({ limit: '16mb' }));
for (const name of ['echo', 'probe'] as const) {
  const options = { requestHandler: handlerOf(name), userBuilder: httpUser };
  const jsonRpc = jsonRpcHandler({ ...options, legacyCompat: { enabled: true } });
  const rest = restHandler(options);
  // Rookery serves both bindings under one path. Choosing here keeps each request out of the other's middleware.
  app.use(`/agents/${name}`, (request, response, next) =>
    (request.path === '/' ? jsonRpc : rest)(request, response, next),
  );
}
app.listen(port, '127.0.0.1');
