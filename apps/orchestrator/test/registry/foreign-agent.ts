import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import { AgentCard, Task, TaskArtifactUpdateEvent, type TaskState, TaskStatusUpdateEvent } from '@a2a-js/sdk';
import { LegacyA2AService, legacyGrpcService } from '@a2a-js/sdk/compat/v0_3/server/grpc';
import { AgentEvent, type AgentExecutor, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { jsonRpcHandler, restHandler, UserBuilder } from '@a2a-js/sdk/server/express';
import { A2AService, grpcService } from '@a2a-js/sdk/server/grpc';
import { Server, ServerCredentials } from '@grpc/grpc-js';
import express from 'express';
import { onTestFinished } from 'vitest';

export interface ForeignOptions {
  binding?: 'JSONRPC' | 'HTTP+JSON' | 'GRPC';
  protocol?: '1.0' | '0.3';
  streaming?: boolean;
  cardPath?: string;
}

/** Shouts the text back. Told `ask`, it first asks what to shout. */
const shouter: AgentExecutor = {
  async execute({ taskId, contextId, task, userMessage }, bus) {
    const text = String(userMessage.parts[0]?.content?.value);
    const report = (state: string, question?: string) => {
      const message = question && { messageId: randomUUID(), role: 'ROLE_AGENT', parts: [{ text: question }] };
      bus.publish(
        AgentEvent.statusUpdate(
          TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status: { state, message: message || undefined } }),
        ),
      );
    };
    bus.publish(
      AgentEvent.task(task ?? Task.fromJSON({ id: taskId, contextId, status: { state: 'TASK_STATE_SUBMITTED' } })),
    );
    if (text === 'ask') return report('TASK_STATE_INPUT_REQUIRED', 'Shout what?');
    const artifact = { artifactId: 'shout', parts: [{ text: text.toUpperCase() }] };
    bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON({ taskId, contextId, artifact })));
    report('TASK_STATE_COMPLETED');
  },
  async cancelTask(taskId, bus) {
    const canceled = { taskId, status: { state: 'TASK_STATE_CANCELED' } };
    bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON(canceled)));
  },
};

/** An agent on the official SDK, which lives as long as the test. Its `card` may be changed while it runs. */
export async function startForeignAgent(options: ForeignOptions = {}) {
  const {
    binding = 'JSONRPC',
    protocol = '1.0',
    streaming = true,
    cardPath = '/.well-known/agent-card.json',
  } = options;
  const app = express();
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const grpc = new Server();
  const stop = () => {
    grpc.forceShutdown();
    server.close().closeAllConnections();
  };
  onTestFinished(stop);
  const bind = () => promisify(grpc.bindAsync.bind(grpc))('127.0.0.1:0', ServerCredentials.createInsecure());
  const endpoint = binding === 'GRPC' ? `127.0.0.1:${await bind()}` : `${url}/a2a`;

  const about = {
    name: `Shouter ${randomUUID().slice(0, 8)}`,
    description: 'Shouts',
    version: '1.0.0',
    capabilities: { streaming },
    defaultInputModes: ['text/plain'],
    defaultOutputModes: ['text/plain'],
    skills: [{ id: 'shout', name: 'Shout', description: 'Writes a text in capitals', tags: ['loud'] }],
  };
  const current = {
    ...about,
    supportedInterfaces: [{ url: endpoint, protocolBinding: binding, protocolVersion: protocol }],
  };
  const legacy = { ...about, url: endpoint, preferredTransport: binding, protocolVersion: '0.3.0' };
  const agent = {
    url,
    app,
    stop,
    /** Each task's latest state. */
    states: new Map<string, TaskState | undefined>(),
    card: (protocol === '1.0' ? current : legacy) as Record<string, unknown>,
    requests: [] as { url: string; headers: IncomingHttpHeaders }[],
    /** Set, it judges each call's `Authorization`. A refusal repeats the header, as careless servers do. */
    admits: undefined as ((authorization?: string) => boolean) | undefined,
  };

  const store = new InMemoryTaskStore();
  const save = store.save.bind(store);
  store.save = (task, context) => {
    agent.states.set(task.id, task.status?.state);
    return save(task, context);
  };
  const requestHandler = new DefaultRequestHandler(AgentCard.fromJSON(current), store, shouter);
  const serving = { requestHandler, userBuilder: UserBuilder.noAuthentication, legacyCompat: { enabled: true } };
  app.use(({ originalUrl, headers, path }, response, next) => {
    agent.requests.push({ url: originalUrl, headers });
    if (!path.startsWith('/a2a') || (agent.admits?.(headers.authorization) ?? true)) return next();
    response.status(401).json({ message: `${headers.authorization} is not welcome` });
  });
  app.get(cardPath, (_, response) => void response.json(agent.card));
  app.use('/a2a', binding === 'JSONRPC' ? jsonRpcHandler(serving) : restHandler(serving));
  if (protocol === '1.0') grpc.addService(A2AService, grpcService(serving));
  else grpc.addService(LegacyA2AService, legacyGrpcService(serving));
  return agent;
}
