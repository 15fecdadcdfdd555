import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type Client, Metadata, type ServiceError, status as grpcStatus } from '@grpc/grpc-js';
import { RPCS } from '../../libs/a2a/src/bindings/grpc/server.js';
import { JSON_RPC_METHODS } from '../../libs/a2a/src/bindings/http/json-rpc-v03.js';
import { METHODS } from '../../libs/a2a/src/bindings/http/json-rpc.js';
import { REST_ROUTES } from '../../libs/a2a/src/bindings/http/routes-v03.js';
import { ROUTES } from '../../libs/a2a/src/bindings/http/routes.js';
import { type Operation, streams } from '../../libs/a2a/src/bindings/methods.js';

export interface Attempt {
  /** The agent's URL. */
  url: string;
  grpc: Client;
  token?: string;
  /** The task that it is about. A send without one starts a task with `skill`. */
  taskId?: string;
  skill?: string;
}

/** `status` is HTTP's, or its like for a gRPC refusal. */
export interface Outcome {
  status: number;
  text: string;
}

export interface A2aCall {
  name: string;
  operation: Operation;
  make(attempt: Attempt): Promise<Outcome>;
}

export const WEBHOOK_ID = 'hook';
const webhook = { id: WEBHOOK_ID, url: 'https://hooks.test/' };
const HTTP_STATUS: Partial<Record<grpcStatus, number>> = {
  [grpcStatus.UNAUTHENTICATED]: 401,
  [grpcStatus.PERMISSION_DENIED]: 403,
  [grpcStatus.NOT_FOUND]: 404,
};

/** Unknown fields are ignored, so one object holds the parameters of every operation in a dialect. */
function paramsOf(dialect: '1.0' | '0.3 JSON' | '0.3 proto', operation: Operation, { taskId, skill }: Attempt): object {
  const message = { messageId: randomUUID(), taskId, metadata: skill ? { skill } : undefined };
  const parts = [{ kind: 'text', text: 'a seat' }];
  const isWebhook = operation.includes('PushNotification');
  if (dialect === '1.0') {
    const names = isWebhook ? { ...webhook, taskId } : { id: taskId };
    return { ...names, message: { ...message, role: 'ROLE_USER', parts } };
  }
  if (dialect === '0.3 JSON') {
    const names = { id: taskId, taskId, pushNotificationConfigId: WEBHOOK_ID, pushNotificationConfig: webhook };
    return { ...names, message: { ...message, kind: 'message', role: 'user', parts } };
  }
  const parent = `tasks/${taskId}`;
  return {
    name: isWebhook ? `${parent}/pushNotificationConfigs/${WEBHOOK_ID}` : parent,
    parent,
    config: { pushNotificationConfig: webhook },
    configuration: { blocking: true },
    message: { ...message, role: 'ROLE_USER', content: parts },
  };
}

/** Of a stream, only the start is read: one to a waiting task stays open. */
export async function outcomeOf(response: Response): Promise<Outcome> {
  if (!response.headers.get('content-type')?.includes('event-stream')) {
    return { status: response.status, text: await response.text() };
  }
  await response.body?.cancel();
  return { status: response.status, text: 'a stream' };
}

async function overHttp(url: string, method: string, version: string, token?: string, body?: object): Promise<Outcome> {
  const headers = {
    'a2a-version': version,
    'content-type': 'application/json',
    ...(token && { authorization: `Bearer ${token}` }),
  };
  return outcomeOf(await fetch(url, { method, headers, ...(method === 'POST' && { body: JSON.stringify(body) }) }));
}

const jsonRpc = [
  ...[...METHODS].map((entry) => ['1.0', '1.0', ...entry] as const),
  ...[...JSON_RPC_METHODS].map((entry) => ['0.3', '0.3 JSON', ...entry] as const),
].map(([version, dialect, method, { operation }]): A2aCall => ({
  name: `JSON-RPC ${version} ${method}`,
  operation,
  make: (attempt) => {
    const body = { jsonrpc: '2.0', id: 1, method, params: paramsOf(dialect, operation, attempt) };
    return overHttp(attempt.url, 'POST', version, attempt.token, body);
  },
}));

const rest = [
  ...ROUTES.map((route) => ['1.0', '1.0', route] as const),
  ...REST_ROUTES.map((route) => ['0.3', '0.3 proto', route] as const),
].map(([version, dialect, { verb, path, method }]): A2aCall => ({
  name: `HTTP+JSON ${version} ${verb} ${path}`,
  operation: method.operation,
  make: (attempt) => {
    const filled = path.replace(/\{\w+\}/, String(attempt.taskId)).replace(/\{\w+\}/, WEBHOOK_ID);
    const body = paramsOf(dialect, method.operation, attempt);
    return overHttp(`${attempt.url}/${filled}`, verb, version, attempt.token, body);
  },
}));

const grpc = RPCS.map(({ service, name, method, request, response }): A2aCall => ({
  name: `gRPC ${service.version} ${name}`,
  operation: method.operation,
  async make(attempt) {
    const metadata = new Metadata();
    if (attempt.token) metadata.set('authorization', `Bearer ${attempt.token}`);
    const params = paramsOf(service.version === '1.0' ? '1.0' : '0.3 proto', method.operation, attempt);
    const encode = (value: object) => request.encode(value);
    const decode = (bytes: Buffer) => JSON.stringify(response.decode(bytes, 100));
    // On the wire, a unary answer is a stream of one.
    const call = attempt.grpc.makeServerStreamRequest(`/${service.name}/${name}`, encode, decode, params, metadata);
    try {
      const [text] = (await once(call, 'data')) as [string];
      call.on('error', () => {}).cancel();
      return { status: 200, text: streams(method) ? 'a stream' : text };
    } catch (error) {
      const { code, details } = error as ServiceError;
      return { status: HTTP_STATUS[code] ?? 400, text: details };
    }
  },
}));

/** Every operation on every binding and version, from the tables that the server itself serves. */
export const A2A_CALLS: A2aCall[] = [...jsonRpc, ...rest, ...grpc];
