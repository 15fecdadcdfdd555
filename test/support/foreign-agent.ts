import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

/**
 * A JSON-RPC agent whose every answer a test writes. `answer` gets the call, and ways to respond to it.
 * `calls` keeps what it was sent.
 */
export async function startForeignAgent(name, answer, { skill = 'work', streaming = true } = {}) {
  const calls = [];
  const serve = async (request, response) => {
    if (request.method === 'GET') {
      response.setHeader('content-type', 'application/json').setHeader('connection', 'close').end(JSON.stringify(card));
      return;
    }
    const { id, method, params } = await json(request);
    const envelope = (body) => JSON.stringify({ jsonrpc: '2.0', id, ...body });
    const respond = (body) => response.setHeader('content-type', 'application/json').end(envelope(body));
    calls.push({ method, ...params });
    await answer({
      method,
      params,
      nth: calls.length,
      response,
      result: (result) => respond({ result }),
      error: (code, message) => respond({ error: { code, message } }),
      reset: () => request.socket.destroy(),
      event: (result) => {
        if (!response.headersSent) response.setHeader('content-type', 'text/event-stream');
        return new Promise((resolve) => response.write(`data: ${envelope({ result })}\n\n`, resolve));
      },
    });
    response.end();
  };
  const server = createServer((request, response) => void serve(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  const card = {
    name,
    description: `The ${name} test agent`,
    version: '1.0.0',
    supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }],
    capabilities: { streaming },
    defaultInputModes: ['*/*'],
    defaultOutputModes: ['*/*'],
    skills: [{ id: skill, name: skill, description: 'Works', tags: [] }],
  };
  return { url, calls, close: () => server.close().closeAllConnections() };
}

export function taskIn(state, { text, said } = {}) {
  const message = said && { messageId: randomUUID(), role: 'ROLE_AGENT', parts: [{ text: said }] };
  const artifacts = text && [{ artifactId: 'answer', parts: [{ text }] }];
  return { id: 'child', contextId: 'context', status: { state: `TASK_STATE_${state}`, message }, artifacts };
}
