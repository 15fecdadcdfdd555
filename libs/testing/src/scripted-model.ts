import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';

interface ChatBody extends Record<string, unknown> {
  messages: { role: string; content: string | { text?: string }[] | null }[];
  stream?: boolean;
  tools?: { function: { name: string } }[];
  response_format?: { json_schema?: { schema: { properties?: object } } };
}

/** A chat request, with views of what a script usually decides by. */
export interface ModelRequest {
  instructions: string;
  input: string;
  /** The fields of the structured answer that it asks for. */
  fields: string[];
  /** The names of the tools on offer, and what the calls so far gave. */
  tools: string[];
  toolResults: string[];
  body: ChatBody;
  headers: IncomingHttpHeaders;
}

export type ModelReply =
  | string
  | { json: unknown }
  | { calls: { name: string; arguments: object | string }[] }
  /** A `finish` of `null` ends a stream without finishing the answer. */
  | { chunks: Iterable<string> | AsyncIterable<string>; finish?: string | null }
  /** With `retryAfter`, in seconds, the client tries again. */
  | { status: number; message?: string; retryAfter?: number };

export interface ModelScript {
  /** The default answers 503. One that never settles is a model that hangs. */
  chat?: (request: ModelRequest) => ModelReply | Promise<ModelReply>;
  /** The default hashes words, so that texts which share words are near each other. */
  embed?: (text: string) => number[] | Promise<number[]>;
}

export interface ScriptedModel extends Required<ModelScript> {
  readonly url: string;
  /** The settings that make it an app's chat model, and its embedding model. */
  readonly env: { MODEL_BASE_URL: string; MODEL_NAME: string; MODEL_THINKS_FIRST: string };
  readonly embeddingEnv: { EMBEDDING_BASE_URL: string; EMBEDDING_MODEL: string };
  readonly requests: ModelRequest[];
  close(): Promise<void>;
}

const USAGE = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };

/** An OpenAI-compatible server on loopback. Assign to `chat` or `embed` to change its script between tests. */
export async function startScriptedModel(script: ModelScript = {}): Promise<ScriptedModel> {
  const server = createServer((request, response) => {
    serve(model, request, response).catch((error: Error) => {
      if (response.headersSent) response.destroy();
      else send(response, 500, { error: { message: error.message } });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const model: ScriptedModel = {
    url,
    env: { MODEL_BASE_URL: url, MODEL_NAME: 'scripted', MODEL_THINKS_FIRST: 'false' },
    embeddingEnv: { EMBEDDING_BASE_URL: url, EMBEDDING_MODEL: 'scripted' },
    requests: [],
    chat: script.chat ?? (() => ({ status: 503 })),
    embed: script.embed ?? hashWords,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
  return model;
}

async function serve(model: ScriptedModel, request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.url === '/v1/models') return send(response, 200, { data: [{ id: 'scripted', object: 'model' }] });
  if (request.url === '/v1/embeddings') {
    const { input } = (await json(request)) as { input: string | string[] };
    const data = [input].flat().map(async (text, index) => ({ index, embedding: await model.embed(text) }));
    return send(response, 200, { data: await Promise.all(data) });
  }
  if (request.url !== '/v1/chat/completions') return send(response, 404, { error: { message: 'No such route' } });
  const asked = viewOf((await json(request)) as ChatBody, request.headers);
  model.requests.push(asked);
  await answer(response, await model.chat(asked), asked.body.stream);
}

function viewOf(body: ChatBody, headers: IncomingHttpHeaders): ModelRequest {
  const said = (role: string) =>
    body.messages
      .filter((each) => each.role === role)
      .map(({ content }) =>
        Array.isArray(content) ? content.flatMap(({ text }) => text ?? []).join('\n') : (content ?? ''),
      );
  return {
    instructions: said('system').join('\n'),
    input: said('user').join('\n'),
    fields: Object.keys(body.response_format?.json_schema?.schema.properties ?? {}),
    tools: body.tools?.map((tool) => tool.function.name) ?? [],
    toolResults: said('tool'),
    body,
    headers,
  };
}

async function answer(response: ServerResponse, reply: ModelReply, streamed = false): Promise<void> {
  if (typeof reply === 'string') return answer(response, { chunks: reply.split(/(?<=[\s，。])/) }, streamed);
  if ('json' in reply) return answer(response, JSON.stringify(reply.json), streamed);
  if ('status' in reply) {
    const { status, message = 'A scripted failure', retryAfter } = reply;
    return send(response, status, { error: { message } }, retryAfter);
  }
  if ('calls' in reply) {
    const calls = reply.calls.map(({ name, arguments: given }, index) => ({
      id: `call_${index}`,
      type: 'function',
      function: { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) },
    }));
    if (!streamed) return sendMessage(response, { content: null, tool_calls: calls }, 'tool_calls');
    return sendStream(
      response,
      calls.map((call, index) => ({ tool_calls: [{ index, ...call }] })),
      'tool_calls',
    );
  }

  const { chunks, finish = 'stop' } = reply;
  if (!streamed) {
    let content = '';
    for await (const chunk of chunks) content += chunk;
    return sendMessage(response, { content }, finish);
  }
  async function* deltas() {
    for await (const content of chunks) yield { content };
  }
  return sendStream(response, deltas(), finish);
}

async function sendStream(
  response: ServerResponse,
  deltas: Iterable<object> | AsyncIterable<object>,
  finish: string | null,
): Promise<void> {
  const event = (choice: object) =>
    response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for await (const delta of deltas) {
    if (response.destroyed) return;
    event({ delta, finish_reason: null });
  }
  if (finish) event({ delta: {}, finish_reason: finish });
  if (finish) response.write(`data: ${JSON.stringify({ choices: [], usage: USAGE })}\n\n`);
  response.end(finish ? 'data: [DONE]\n\n' : undefined);
}

function sendMessage(response: ServerResponse, message: object, finish: string | null): void {
  send(response, 200, {
    choices: [{ index: 0, message: { role: 'assistant', ...message }, finish_reason: finish }],
    usage: USAGE,
  });
}

function send(response: ServerResponse, status: number, body: object, retryAfter?: number): void {
  // Without `x-should-retry`, a client would wait and ask again, and a scripted outage would slow its test.
  const retry: Record<string, string> =
    retryAfter === undefined ? { 'x-should-retry': 'false' } : { 'retry-after': String(retryAfter) };
  response.writeHead(status, { 'content-type': 'application/json', ...retry });
  response.end(JSON.stringify(body));
}

function hashWords(text: string): number[] {
  const vector = Array.from({ length: 256 }, () => 0);
  for (const [word] of text.toLowerCase().matchAll(/\p{Script=Han}|[a-z\d]+/gu)) vector[crc32(word) % vector.length]!++;
  return vector;
}
