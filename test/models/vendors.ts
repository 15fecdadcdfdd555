import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { listen } from '../support/listen.js';

/**
 * Stand-ins for the vendors' own APIs. Each refuses what its vendor is reported to refuse, and otherwise greets, gives
 * JSON, or thinks and calls the first tool. A protocol gives `{ whole, events }`, or throws the vendor's complaint.
 */
const KEY = 'the-key';
const ARGUMENTS = { city: 'Paris' };
const need = (holds, complaint) => holds || assertFails(complaint);
function assertFails(complaint) {
  throw new Error(complaint);
}
const textFor = (wantsJson) => (wantsJson ? JSON.stringify(ARGUMENTS) : 'Hello there');

function checkStrict({ strict, schema }) {
  const closed = schema.additionalProperties === false;
  const complete = Object.keys(schema.properties).every((field) => schema.required?.includes(field));
  need(!strict || (closed && complete), "Invalid schema: 'required' must include every key in properties");
}

/** OpenAI's and Azure's Responses API, for a reasoning model. */
function responses(body) {
  need(!('temperature' in body), "Unsupported parameter: 'temperature'");
  need(!('max_tokens' in body), "Unsupported parameter: 'max_tokens'");
  const has = (type) => body.input.find((item) => item.type === type);
  need(!has('item_reference'), 'Item not found');
  if (has('function_call')) {
    need(has('reasoning')?.encrypted_content === 'sealed', "function_call was provided without its 'reasoning' item");
    need(has('function_call_output')?.call_id === has('function_call').call_id, 'No tool output found');
  }
  if (body.text?.format) checkStrict(body.text.format);
  const text = textFor(body.text?.format);
  const message = {
    type: 'message',
    role: 'assistant',
    id: 'msg_1',
    content: [{ type: 'output_text', text, annotations: [] }],
  };
  const sealed = body.include?.includes('reasoning.encrypted_content') ? 'sealed' : null;
  const output =
    body.tools && !has('function_call')
      ? [
          { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: sealed },
          {
            type: 'function_call',
            id: 'fc_1',
            call_id: 'call_1',
            name: body.tools[0].name,
            arguments: JSON.stringify(ARGUMENTS),
            status: 'completed',
          },
        ]
      : [message];
  const whole = {
    id: 'resp_1',
    created_at: 1,
    model: body.model,
    output,
    usage: { input_tokens: 10, output_tokens: 5 },
  };
  const events = output.flatMap((item, output_index) => [
    { type: 'response.output_item.added', output_index, item },
    ...(item === message ? [{ type: 'response.output_text.delta', item_id: item.id, output_index, delta: text }] : []),
    { type: 'response.output_item.done', output_index, item },
  ]);
  return { whole, events: [...events, { type: 'response.completed', response: whole }] };
}

function anthropic(body, { headers }) {
  need(headers['anthropic-version'] && body.max_tokens, 'anthropic-version and max_tokens are required');
  need(!body.response_format, 'response_format: Extra inputs are not permitted');
  need(
    body.messages.every(({ role }) => role !== 'system'),
    'Unexpected role "system"',
  );
  const said = body.messages.find(({ role }) => role === 'assistant')?.content;
  if (said) {
    need(
      said[0].type === 'thinking' && said[0].signature === 'signed',
      'An assistant message must start with its thinking block',
    );
    need(
      body.messages.at(-1).content[0].tool_use_id === said[1].id,
      'tool_use ids were found without tool_result blocks',
    );
  }
  const format = body.output_config?.format ?? body.output_format;
  need(
    !format || format.schema.additionalProperties === false,
    "For 'object' type, 'additionalProperties' must be false",
  );
  const calls = body.tools && !said;
  const content = calls
    ? [
        { type: 'thinking', thinking: 'Hm', signature: 'signed' },
        { type: 'tool_use', id: 'toolu_1', name: body.tools[0].name, input: ARGUMENTS },
      ]
    : [{ type: 'text', text: textFor(format) }];
  const [stop_reason, usage] = [calls ? 'tool_use' : 'end_turn', { input_tokens: 10, output_tokens: 5 }];
  const blocks = {
    text: ({ text }) => [{ text: '' }, { type: 'text_delta', text }],
    thinking: ({ thinking, signature }) => [
      { thinking: '', signature: undefined },
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature },
    ],
    tool_use: ({ input }) => [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(input) }],
  };
  const events = content.flatMap((block, index) => {
    const [empty, ...deltas] = blocks[block.type](block);
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...empty } },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  });
  return {
    whole: { type: 'message', id: 'msg_1', content, stop_reason, usage },
    events: [
      { type: 'message_start', message: { id: 'msg_1', usage } },
      { type: 'ping' },
      ...events,
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ],
  };
}

function gemini(body) {
  const called = body.contents.flatMap(({ parts }) => parts).find((part) => part.functionCall);
  need(!called || called.thoughtSignature === 'signed', 'Function call is missing a thought_signature');
  need(
    !JSON.stringify(body.generationConfig.responseSchema ?? {}).includes('additionalProperties'),
    'Unknown name "additionalProperties"',
  );
  const part =
    body.tools && !called
      ? {
          functionCall: { name: body.tools[0].functionDeclarations[0].name, args: ARGUMENTS },
          thoughtSignature: 'signed',
        }
      : { text: textFor(body.generationConfig.responseMimeType) };
  const whole = {
    candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 10, candidatesTokenCount: 2, thoughtsTokenCount: 3 },
  };
  return { whole, events: [whole] };
}

/** DeepSeek, or else a compatible server with every reported quirk at once. */
function completions(body, { url }) {
  const isDeepSeek = url.startsWith('/deepseek');
  const said = body.messages.find(({ role }) => role === 'assistant');
  const format = body.response_format;
  need(!said || said.reasoning_content === 'Hm', 'The reasoning_content in the thinking mode must be passed back');
  if (isDeepSeek) {
    need(format?.type !== 'json_schema', 'This response_format type is unavailable now');
    need(!format || /json/i.test(JSON.stringify(body.messages)), "Prompt must contain the word 'json'");
  } else {
    need(
      !said || said.tool_calls[0].extra_content?.google.thought_signature === 'signed',
      'Function call is missing a thought_signature',
    );
    need(!format || 'strict' in format.json_schema, 'response_format.json_schema.strict: Field required');
    if (format) checkStrict(format.json_schema);
  }
  const call = body.tools &&
    !said && {
      index: 0,
      id: 'call_0',
      type: 'function',
      function: { name: body.tools[0].function.name, arguments: JSON.stringify(ARGUMENTS) },
      extra_content: { google: { thought_signature: 'signed' } },
    };
  const content = isDeepSeek ? textFor(format) : [{ type: 'text', text: textFor(format) }];
  const message = {
    role: 'assistant',
    reasoning_content: 'Hm',
    ...(call ? { content: null, tool_calls: [call] } : { content }),
  };
  const [finish_reason, usage] = [call ? 'tool_calls' : 'stop', { prompt_tokens: 10, completion_tokens: 5 }];
  const textless = isDeepSeek
    ? []
    : [{ choices: [] }, { object: 'ping' }, { choices: [{ content_filter_results: {} }] }];
  return {
    whole: { choices: [{ index: 0, message, finish_reason }], usage },
    events: [
      ...textless,
      { choices: [{ index: 0, delta: message }] },
      { choices: [{ index: 0, delta: {}, finish_reason }], usage },
    ],
  };
}

/** As Gemini's compatible API leaves out an index of 0, and DashScope takes ten texts. They come in reverse. */
function embeddings({ input }) {
  need(input.length <= 10, 'batch size is invalid, it should not be larger than 10');
  const data = input.map((text, index) => ({ index: index || undefined, embedding: [text.length, 1] }));
  return { whole: { data: data.toReversed(), usage: { prompt_tokens: input.length } } };
}

const geminiVector = ({ content }) => ({ values: [content.parts[0].text.length, 1] });

const ROUTES = [
  [/^\/(openai|azure)\/.*responses/, responses],
  [/^\/anthropic\/messages/, anthropic],
  [/^\/google\/models\/.*:(streamG|g)enerateContent/, gemini],
  [
    /^\/google\/models\/.*:batchEmbedContents/,
    ({ requests }) => ({ whole: { embeddings: requests.map(geminiVector) } }),
  ],
  [/^\/google\/models\/.*:embedContent/, (request) => ({ whole: { embedding: geminiVector(request) } })],
  [/^\/(deepseek|compatible)\/chat\/completions/, completions],
  [/^\/(openai|azure|compatible)\/.*embeddings/, embeddings],
];
const KEY_HEADERS = { anthropic: 'x-api-key', google: 'x-goog-api-key', azure: 'api-key' };

export const MODELS = {
  openai: 'gpt-5',
  azure: 'gpt-5',
  anthropic: 'claude-sonnet-4-5',
  google: 'gemini-3-pro-preview',
  deepseek: 'deepseek-reasoner',
  compatible: 'local',
};

export async function startVendors() {
  const bodies = [];
  const respond = async (request, response) => {
    const body = await json(request);
    bodies.push(body);
    const send = (status, answer) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
    try {
      const key = request.headers[KEY_HEADERS[request.url.split('/')[1]] ?? 'authorization']?.replace('Bearer ', '');
      need(key === KEY, `Incorrect API key provided: ${key}`);
      const { whole, events } = ROUTES.find(([path]) => path.test(request.url))[1](body, request);
      if (!body.stream && !request.url.includes('alt=sse')) return send(200, whole);
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
    } catch ({ message }) {
      send(400, {
        type: 'error',
        error: { type: 'invalid_request_error', code: 400, status: 'INVALID_ARGUMENT', message },
      });
    }
  };
  const server = createServer((request, response) => void respond(request, response));
  const { port } = await listen(server);
  const envFor = (vendor) => {
    const [provider, url] = [vendor === 'compatible' ? undefined : vendor, `http://127.0.0.1:${port}/${vendor}`];
    const chat = { MODEL_PROVIDER: provider, MODEL_BASE_URL: url, MODEL_API_KEY: KEY, MODEL_NAME: MODELS[vendor] };
    if (vendor === 'anthropic' || vendor === 'deepseek') return chat;
    return { ...chat, EMBEDDING_PROVIDER: provider, EMBEDDING_BASE_URL: url, EMBEDDING_API_KEY: KEY };
  };
  return { envFor, bodies, close: () => server.close().closeAllConnections() };
}
