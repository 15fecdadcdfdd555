import fc from 'fast-check';
import { TaskFailure } from 'rookery';
import { type ModelReply, type ScriptedModel, startScriptedModel } from 'rookery/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { z } from 'zod';
import { type Environment, loadSettings } from '#config';
import { ChatModel } from '../src/chat/chat-model.js';
import { ModelError } from '../src/contract/model-error.js';
import { EmbeddingModel } from '../src/embeddings/embedding-model.js';
import { agentTool, functionTool } from '../src/tools/tools.js';
import { recordingTask } from './recording-task.js';

let server: ScriptedModel;
let model: ChatModel;
const prompt = { instructions: 'Be brief.', input: 'Hello' };
const settings = (env: Environment) => loadSettings({ DATABASE_URL: 'postgres://unused', ...env });
const learningModel = (env?: Environment) =>
  new ChatModel(settings({ ...server.env, MODEL_THINKS_FIRST: undefined, ...env }));
const never = () => new Promise<never>(() => {});

async function collect(pieces: AsyncIterable<string>): Promise<string[]> {
  const all = [];
  for await (const piece of pieces) all.push(piece);
  return all;
}

beforeAll(async () => {
  server = await startScriptedModel();
  model = new ChatModel(settings(server.env));
});
beforeEach(() => void server.requests.splice(0));
afterAll(() => server.close());

describe('chat', () => {
  it('uses the settings, unless the agent overrides them', async () => {
    server.chat = () => 'Hi';
    expect(await model.text(prompt)).toBe('Hi');
    await model.text({ ...prompt, model: 'other', temperature: 0.7, maxTokens: 9 });
    expect(server.requests.map(({ body }) => body)).toMatchObject([
      { model: 'scripted', temperature: 0, max_tokens: 4096 },
      { model: 'other', temperature: 0.7, max_tokens: 9 },
    ]);
  });

  it('adds and removes fields for a server that needs it', async () => {
    server.chat = () => 'Hi';
    const MODEL_EXTRA_BODY = '{"max_tokens":null,"max_completion_tokens":50}';
    await new ChatModel(settings({ ...server.env, MODEL_EXTRA_BODY })).text(prompt);
    expect(server.requests[0]?.body).toMatchObject({ max_completion_tokens: 50 });
    expect(server.requests[0]?.body).not.toHaveProperty('max_tokens');
  });

  it("sends its own key, and never the environment's OpenAI key", async () => {
    server.chat = () => 'Hi';
    vi.stubEnv('OPENAI_API_KEY', 'meant-for-another-server');
    await new ChatModel(settings(server.env)).text(prompt);
    await new ChatModel(settings({ ...server.env, MODEL_API_KEY: 'ours' })).text(prompt);
    vi.unstubAllEnvs();
    expect(server.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, 'Bearer ours']);
  });

  it('reads JSON behind thoughts and inside a code fence', async () => {
    server.chat = () => '<think>{"n": 1}?</think>Sure:\n```json\n{"n": 2}\n```';
    expect(await model.object(z.object({ n: z.number() }), prompt)).toEqual({ n: 2 });
  });

  it.each<[ModelReply, string]>([
    [{ status: 401 }, 'answered 401: check the API key'],
    ['', 'empty answer'],
    ['No idea', 'did not answer with a JSON object'],
    [{ json: { n: 'two' } }, 'does not fit the schema'],
    [{ chunks: ['{"n": 2}'], finish: 'length' }, 'token limit'],
  ])('refuses the answer %j', async (reply, reason) => {
    server.chat = () => reply;
    await expect(model.object(z.object({ n: z.number() }), prompt)).rejects.toThrow(reason);
  });

  it("passes on the caller's abort, which is not the model's failure", async () => {
    const controller = new AbortController();
    const reason = new Error('canceled');
    server.chat = () => (controller.abort(reason), never());
    await expect(model.step(recordingTask(), 'a', { ...prompt, signal: controller.signal })).rejects.toBe(reason);
  });

  it('records a step, also one that failed, so that a rerun takes the same path', async () => {
    const task = recordingTask();
    const run = async (good: string, bad: ModelReply) => {
      server.chat = ({ input }) => (input === 'good' ? good : bad);
      return Promise.all(['good', 'bad'].map((input) => model.step(task, input, { ...prompt, input })));
    };
    expect(await run('first', { status: 500 })).toEqual(['first', undefined]);
    expect(await run('second', 'recovered')).toEqual(['first', undefined]);
  });
});

describe('a stream', () => {
  it('gives the pieces as they come', async () => {
    server.chat = () => ({ chunks: ['One ', 'two'] });
    expect(await collect(model.stream(prompt))).toEqual(['One ', 'two']);
  });

  it('throws when it breaks off', async () => {
    server.chat = () => ({ chunks: ['Half an'], finish: null });
    await expect(collect(model.stream(prompt))).rejects.toThrow('broke off');
  });

  it('times out when it stalls after its first piece', async () => {
    async function* stalling() {
      yield 'Half an';
      await never();
    }
    server.chat = () => ({ chunks: stalling() });
    await expect(collect(model.stream({ ...prompt, timeoutMs: 200 }))).rejects.toThrow('within 0.2 s');
  });

  it.each(['\n<think>a < b</think>\n\n', 'So a < b.\n</think>\n\n', 'a < b</think>'])(
    'drops the thoughts %j wherever the pieces are cut',
    async (thoughts) => {
      const text = `${thoughts}<b>Yes</b> <think> stays`;
      const fresh = learningModel();
      const property = fc.asyncProperty(fc.array(fc.nat(text.length), { maxLength: 30 }), async (cuts) => {
        cuts.sort((a, b) => a - b);
        server.chat = () => ({ chunks: [0, ...cuts].map((start, index) => text.slice(start, cuts[index])) });
        expect((await collect(fresh.stream(prompt))).join('')).toBe('<b>Yes</b> <think> stays');
      });
      await fc.assert(property, { seed: 1, numRuns: 20 });
      expect(await fresh.text(prompt)).toBe('<b>Yes</b> <think> stays');
    },
  );

  it.each(['The tag `</think>` ends them.', 'Write <think>this</think> first.'])('keeps the text %j', async (text) => {
    server.chat = () => text;
    expect((await collect(learningModel().stream(prompt))).join('')).toBe(text);
  });

  it('shows no thoughts of a first answer that breaks off within them', async () => {
    server.chat = () => ({ chunks: ['Let me see'], finish: 'length' });
    await expect(learningModel().stream(prompt)[Symbol.asyncIterator]().next()).rejects.toThrow('cut off');
  });

  it('still expects thoughts after JSON, or after another model, that had none', async () => {
    const fresh = learningModel({ MODEL_FALLBACK_NAME: 'thinker' });
    server.chat = () => 'Plain';
    await fresh.text(prompt);
    server.chat = () => ({ json: {} });
    await fresh.object(z.object({}), { ...prompt, model: 'thinker' });
    server.chat = ({ body }) => (body.model === 'thinker' ? { chunks: ['Hmm.', '</think>', 'Yes'] } : { status: 503 });
    expect(await collect(fresh.stream(prompt))).toEqual(['Yes']);
  });

  it('is not held once the model has answered without thoughts', async () => {
    const fresh = learningModel();
    server.chat = () => 'Plain';
    await fresh.text(prompt);
    server.chat = () => ({ chunks: ['Half an'], finish: null });
    const pieces = fresh.stream(prompt)[Symbol.asyncIterator]();
    expect((await pieces.next()).value).toBe('Half an');
    await expect(pieces.next()).rejects.toThrow('broke off');
  });

  it('throws when the server ends it for a reason of its own', async () => {
    server.chat = () => ({ chunks: ['Half an'], finish: 'insufficient_system_resource' });
    await expect(collect(model.stream(prompt))).rejects.toMatchObject({ reason: 'insufficient_system_resource' });
  });
});

describe('filling a schema from text', () => {
  const schema = z.object({ from: z.string(), to: z.string(), date: z.iso.date() });

  it('asks for the open fields only, and keeps the valid ones', async () => {
    server.chat = () => ({ json: { from: 'Paris', to: 'Wuhan', date: 'soon', extra: 1 } });
    const now = new Date('2027-03-01T20:00:00Z');
    expect(await model.extract({ schema, text: 'to Wuhan', known: { from: 'Beijing' }, now })).toEqual({ to: 'Wuhan' });
    expect(server.requests[0]?.fields).toEqual(['to', 'date']);
    expect(server.requests[0]?.instructions).toContain('Monday, 2027-03-01');
    await model.extract({ schema, text: 'to Wuhan', now, timeZone: 'Asia/Shanghai' });
    expect(server.requests[1]?.instructions).toContain('Tuesday, 2027-03-02');
  });

  it.each([null, '', 'unknown', 'Unknown.', '未知', '（未知）', 'n/a', ' N/A ', 'not specified'])(
    'takes %j as missing',
    async (from) => {
      server.chat = () => ({ json: { from, to: '无锡' } });
      expect(await model.extract({ schema, text: '去无锡' })).toEqual({ to: '无锡' });
    },
  );

  it('gives nothing with no model, or one that is down', async () => {
    server.chat = () => ({ status: 503 });
    expect(await model.extract({ schema, text: 'to Wuhan' })).toEqual({});
    expect(await new ChatModel(settings({})).extract({ schema, text: 'to Wuhan' })).toEqual({});
  });
});

describe('tools', () => {
  const double = vi.fn<(input: { n: number }) => number>(({ n }) => n * 2);
  const tools = [
    functionTool({ name: 'double', description: 'Doubles', input: z.object({ n: z.number() }), run: double }),
  ];
  const callDouble = { calls: [{ name: 'double', arguments: { n: 21 } }] };
  beforeEach(() => void double.mockClear());

  it('repeats neither a model call nor a tool call in a rerun', async () => {
    server.chat = ({ toolResults: [result] }) => (result ? `It is ${result}` : callDouble);
    const task = recordingTask();
    const outcome = await model.useTools(task, 'loop', { ...prompt, tools });
    expect(outcome).toEqual({
      text: 'It is 42',
      uses: [{ tool: 'double', text: '42', data: 42 }],
      usage: { inputTokens: 20, outputTokens: 10 },
    });
    expect(await model.useTools(task, 'loop', { ...prompt, tools })).toEqual(outcome);
    expect([server.requests.length, double.mock.calls.length]).toEqual([2, 1]);
  });

  it('stops a model that never stops calling', async () => {
    server.chat = () => callDouble;
    const outcome = await model.useTools(recordingTask(), 'loop', { ...prompt, tools, maxRounds: 2 });
    expect(outcome.text).toBeUndefined();
    expect(double).toHaveBeenCalledTimes(2);
    expect(server.requests.map(({ body }) => body.tool_choice)).toEqual(['auto', 'auto', 'none']);
  });

  it('tells the model of its mistakes and of an agent that failed', async () => {
    const calls = [
      { name: 'triple', arguments: {} },
      { name: 'double', arguments: '{"n":' },
      { name: 'double', arguments: { n: 'x' } },
      { name: 'far_away', arguments: { request: 'help' } },
    ];
    server.chat = ({ toolResults }) => (toolResults.length > 0 ? 'Sorry' : { calls });
    const task = recordingTask((skill, input) =>
      Promise.reject(new TaskFailure(`${skill} refused ${JSON.stringify(input)}`)),
    );
    await model.useTools(task, 'loop', {
      ...prompt,
      tools: [...tools, agentTool('far/away', { description: 'Helps' })],
    });
    expect(server.requests[1]?.toolResults).toEqual([
      'Error: No such tool. There are: double, far_away',
      'Error: The arguments are not a JSON object',
      expect.stringContaining('Invalid arguments'),
      'Error: far/away refused "help"',
    ]);
    expect(double).not.toHaveBeenCalled();
  });
});

describe('embeddings', () => {
  it('come in order and of length 1, across batches', async () => {
    server.embed = (text) => (text === 'x' ? [2, 0] : [0, 5]);
    const embeddings = new EmbeddingModel(settings({ ...server.embeddingEnv, EMBEDDING_BATCH_SIZE: '2' }));
    const [x, y] = [Float32Array.of(1, 0), Float32Array.of(0, 1)];
    expect(await embeddings.embed(['x', 'y', 'x'])).toEqual([x, y, x]);
  });

  it('are refused when their lengths differ', async () => {
    server.embed = (text) => Array.from(text, () => 1);
    await expect(new EmbeddingModel(settings(server.embeddingEnv)).embed(['a', 'bb'])).rejects.toThrow(ModelError);
  });
});
