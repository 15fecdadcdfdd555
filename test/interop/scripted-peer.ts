import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { listen } from '../support/listen.js';

export type Version = '1.0' | '0.3';
export type Piece = string | { text?: string; data?: object; metadata?: object; [other: string]: unknown };

/** Writes A2A's objects as the version has them. */
export function writerFor(version: Version) {
  const ids = { taskId: 'child', contextId: 'context' };
  const isOld = version === '0.3';
  const event = (name: string, kind: string, body: object) => (isOld ? { kind, ...body } : { [name]: body });
  const parts = (pieces: Piece[]) =>
    pieces
      .map((piece) => (typeof piece === 'string' ? { text: piece } : piece))
      .map((part) => (isOld ? { kind: 'data' in part ? 'data' : 'text', ...part } : part));
  const status = (state: string, message?: object) => ({
    state: isOld ? state : `TASK_STATE_${state.toUpperCase().replace('-', '_')}`,
    message,
  });
  const task = (
    state: string,
    { message, ...rest }: { message?: object; history?: object[]; artifacts?: object[] } = {},
  ) => ({
    ...(isOld && { kind: 'task' }),
    id: ids.taskId,
    contextId: ids.contextId,
    status: status(state, message),
    ...rest,
  });
  return {
    task,
    message: (messageId: string, pieces: Piece[], role = 'agent') => ({
      ...(isOld && { kind: 'message' }),
      messageId,
      role: isOld ? role : `ROLE_${role.toUpperCase()}`,
      parts: parts(pieces),
    }),
    artifact: (pieces: Piece[]) => ({ artifactId: 'answer', parts: parts(pieces) }),
    taskEvent: (body: object) => event('task', 'task', body),
    messageEvent: (body: object) => event('message', 'message', body),
    statusEvent: (state: string, message?: object) =>
      event('statusUpdate', 'status-update', { ...ids, status: status(state, message), final: state !== 'working' }),
    artifactEvent: (artifact: object, append = false, lastChunk = false) =>
      event('artifactUpdate', 'artifact-update', { ...ids, artifact, append, lastChunk }),
  };
}

export interface Exchange {
  operation: 'stream' | 'send' | 'get' | 'subscribe';
  params: { message?: { parts: object[]; metadata?: object } };
  request: IncomingMessage;
  response: ServerResponse;
  /** A JSON-RPC response with this result. */
  envelope: (result: object) => string;
  result: (result: object) => void;
  error: (code: number) => void;
}

const OPERATIONS: Record<string, Exchange['operation']> = {
  SendStreamingMessage: 'stream',
  'message/stream': 'stream',
  SendMessage: 'send',
  'message/send': 'send',
  GetTask: 'get',
  'tasks/get': 'get',
};

/** Serves any number of JSON-RPC agents, each at a path of its own and with no skills on its card. */
export async function startPeers() {
  const peers: { version: Version; answer: (exchange: Exchange) => unknown }[] = [];
  const serve = async (request: IncomingMessage, response: ServerResponse) => {
    const index = Number(request.url!.split('/')[1]);
    const { version, answer } = peers[index]!;
    const respond = (body: object) =>
      void response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
    if (request.method === 'GET') {
      const supportedInterfaces = [{ url: `${url}/${index}`, protocolBinding: 'JSONRPC', protocolVersion: version }];
      return respond({ name: `peer-${index}`, supportedInterfaces, capabilities: { streaming: true }, skills: [] });
    }
    const { id, method, params } = (await json(request)) as { id: number; method: string; params: object };
    await answer({
      operation: OPERATIONS[method] ?? 'subscribe',
      params,
      request,
      response,
      envelope: (result) => JSON.stringify({ jsonrpc: '2.0', id, result }),
      result: (result) => respond({ jsonrpc: '2.0', id, result }),
      error: (code) => respond({ jsonrpc: '2.0', id, error: { code, message: 'Not here' } }),
    });
  };
  const server = createServer((request, response) => void serve(request, response));
  const { url } = await listen(server);
  return {
    add: (version: Version, answer: (exchange: Exchange) => unknown) => `${url}/${peers.push({ version, answer }) - 1}`,
    close: () => server.close().closeAllConnections(),
  };
}
