import { createServer } from 'node:http';
import { connect } from 'node:net';
import { ChatModel, EmbeddingModel, functionTool } from 'rookery/model';
import { startScriptedModel } from 'rookery/testing';
import { request } from 'undici';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { z } from 'zod';
import { guardedDispatcher } from '#client';
import { loadSettings, proxyFor } from '#config';
import { examineModels } from '../../apps/cli/src/doctor/model-checks.js';
import { recordingTask } from '../../libs/model/test/recording-task.js';
import { listen } from '../support/listen.js';
import { MODELS, startVendors } from './vendors.js';

// Every name is this machine, so that no test looks one up.
vi.mock('node:dns', async (original) => ({
  ...(await original()),
  lookup: (_name, _options, found) => found(null, '127.0.0.1', 4),
}));

const settings = (env) => loadSettings({ DATABASE_URL: 'postgres://unused', ...env });
const prompt = { instructions: 'Be brief.', input: 'Hello' };
const run = vi.fn<() => string>(() => 'Sunny');
const tools = [
  functionTool({ name: 'weather', description: 'The weather', input: z.object({ city: z.string() }), run }),
];
let vendors, scripted;
beforeAll(async () => ([vendors, scripted] = await Promise.all([startVendors(), startScriptedModel()])));
afterAll(() => Promise.all([vendors.close(), scripted.close()]));

describe.each(Object.keys(MODELS))('the provider %s', (vendor) => {
  const chat = () => new ChatModel(settings(vendors.envFor(vendor)));

  it("passes the doctor's checks", async () => {
    const env = vendors.envFor(vendor);
    const findings = await examineModels(settings(env));
    expect(findings).toHaveLength(5);
    expect(findings.filter(({ status }) => status !== 'ok')).toMatchObject(
      env.EMBEDDING_BASE_URL ? [] : [{ status: 'skipped' }],
    );
  });

  it('has its reason shown for each check that fails, without the key', async () => {
    const findings = await examineModels(settings({ ...vendors.envFor(vendor), MODEL_API_KEY: 'sk-wrong' }));
    for (const { detail } of findings.slice(0, 4))
      expect(detail).toMatch(/answered 400: .*Incorrect API key provided: \[key\]/);
  });

  it('gets its signatures back in a streamed loop, from the record', async () => {
    const task = recordingTask();
    task.progress = async () => {};
    task.language = 'en';
    let text = '';
    for await (const piece of chat().streamTools(task, 'loop', { ...prompt, tools })) text += piece;
    expect(text).toBe('Hello there');
    const { usage, uses } = await chat().useTools(task, 'loop', { ...prompt, tools });
    expect([usage, uses.length]).toEqual([{ inputTokens: 20, outputTokens: 10 }, 1]);
  });

  it('takes a schema with an optional field', async () => {
    expect(await chat().object(z.object({ city: z.string(), day: z.string().optional() }), prompt)).toEqual({
      city: 'Paris',
    });
  });

  it.skipIf(vendor === 'deepseek')('is sent images and PDFs', async () => {
    const files = ['image/png', 'application/pdf'].map((mediaType) => ({
      mediaType,
      filename: 'a',
      raw: btoa(`bytes of ${mediaType}`),
    }));
    await chat().text({ ...prompt, files });
    for (const { raw } of files) expect(JSON.stringify(vendors.bodies.at(-1))).toContain(raw);
  });

  it.skipIf(['anthropic', 'deepseek'].includes(vendor))('embeds many texts in order', async () => {
    const texts = Array.from({ length: 21 }, (_, index) => 'x'.repeat(index + 1));
    const vectors = await new EmbeddingModel(settings(vendors.envFor(vendor))).embed(texts);
    expect(vectors.map(([x, y]) => Math.round(x / y))).toEqual(texts.map(({ length }) => length));
  });
});

describe('a model that fails', () => {
  it('is asked again when Retry-After says', async () => {
    const times = [];
    scripted.chat = () =>
      times.push(Date.now()) <= 2 ? { status: 429, retryAfter: times.length === 1 ? 1 : 0 } : 'Hi';
    expect(await new ChatModel(settings(scripted.env)).text(prompt)).toBe('Hi');
    expect(times[1] - times[0]).toBeGreaterThanOrEqual(990);
  });

  it('gives way to the fallback, on its own server or another', async () => {
    scripted.chat = ({ body }) => (body.model === 'spare' ? 'From the spare' : { status: 503 });
    expect(await new ChatModel(settings({ ...scripted.env, MODEL_FALLBACK_NAME: 'spare' })).text(prompt)).toBe(
      'From the spare',
    );
    const other = Object.entries(vendors.envFor('anthropic')).map(([name, value]) => [
      name.replace('_', '_FALLBACK_'),
      value,
    ]);
    expect(await new ChatModel(settings({ ...scripted.env, ...Object.fromEntries(other) })).text(prompt)).toBe(
      'Hello there',
    );
  });
});

it('finishes a tool loop that release 0.1 left, without repeating its tool', async () => {
  run.mockClear();
  scripted.chat = ({ toolResults }) => `It is ${toolResults[0]}`;
  const task = recordingTask(undefined, {
    'loop/1': { text: '', calls: [{ id: 'call_0', name: 'weather', arguments: '{"city":"Paris"}' }] },
    'loop/1/1': { text: 'Rainy', data: 'Rainy' },
  });
  expect((await new ChatModel(settings(scripted.env)).useTools(task, 'loop', { ...prompt, tools })).text).toBe(
    'It is Rainy',
  );
  expect(run).not.toHaveBeenCalled();
});

describe('a proxy', () => {
  /** It leads every tunnel to the scripted model. */
  async function startProxy() {
    const asked = [];
    const server = createServer().on('connect', ({ url, headers }, socket) => {
      asked.push([url, headers['proxy-authorization']]);
      const upstream = connect(new URL(scripted.url).port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
      socket
        .on('error', () => {})
        .pipe(upstream.on('error', () => {}))
        .pipe(socket);
    });
    onTestFinished(() => server.close());
    return { asked, HTTP_PROXY: `http://me:secret@127.0.0.1:${(await listen(server)).port}` };
  }

  it("carries a model's requests", async () => {
    const { asked, HTTP_PROXY } = await startProxy();
    scripted.chat = () => 'Hi';
    expect(
      await new ChatModel(settings({ MODEL_BASE_URL: 'http://model.test/v1', http_proxy: HTTP_PROXY })).text(prompt),
    ).toBe('Hi');
    expect(asked).toEqual([['model.test:80', `Basic ${btoa('me:secret')}`]]);
  });

  it('carries what the address guard allows, and is never asked for the rest', async () => {
    const { asked, ...proxies } = await startProxy();
    const dispatcher = guardedDispatcher({
      PUSH_ALLOW_HOSTS: ['listed.test'],
      PUSH_ALLOW_PUBLIC: true,
      CONNECT_TIMEOUT: 5000,
      ...proxies,
    });
    onTestFinished(() => dispatcher.destroy());
    expect((await request('http://listed.test/v1/models', { dispatcher })).statusCode).toBe(200);
    await expect(request('http://private.test/v1/models', { dispatcher })).rejects.toThrow(
      'not an allowed destination',
    );
    expect(asked).toEqual([['listed.test:80', `Basic ${btoa('me:secret')}`]]);
  });

  it.each([
    ['https://api.test', true],
    ['https://notcorp.test', true],
    ['https://a.corp.test', false],
    ['https://api.test:8443', false],
    ['https://10.1.2.3', false],
    ['https://[::1]', false],
    ['http://api.test', false],
  ])('for https is used for %s: %s', (url, isUsed) => {
    const proxies = settings({ HTTPS_PROXY: 'proxy.test:3128', NO_PROXY: '.corp.test, api.test:8443,10.0.0.0/8' });
    expect(proxyFor(proxies, new URL(url))).toBe(isUsed ? 'http://proxy.test:3128' : undefined);
  });
});
