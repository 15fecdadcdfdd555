import { createServer, request as httpRequest } from 'node:http';
import { AgentCard, verifyAgentCardSignature } from '@a2a-js/sdk';
import { parseLegacyAgentCard } from '@a2a-js/sdk/compat/v0_3/client';
import { Body, Controller, Module, Post } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { ExpressAdapter } from '@nestjs/platform-express';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { OpenAPIObject } from '@nestjs/swagger';
import type { JSONWebKeySet } from 'jose';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { startNetwork, type TestNetwork } from '#testing';
import { listen } from '../../../../test/support/listen.js';
import type { Task } from '../../../protocol/src/model.js';
import { readSkillsExtension } from '../../../registry/src/skills-extension.js';
import { TaskService } from '../../../runtime/src/tasks/task.service.js';
import { A2aModule } from '../../src/a2a.module.js';
import { cuttingProxy } from './cutting-proxy.js';
import { CITATIONS, gate, mirror, MirrorAgent, pair } from './mirror.js';
import { collect, messageFor, requestFor, sdkClient, send, WIRES } from './sdk-client.js';

const HTTP_WIRES = WIRES.filter(({ binding }) => binding !== 'GRPC');
const CARD = '/agents/mirror/.well-known/agent-card.json';
const headers = { 'a2a-version': '1.0' };

let network: TestNetwork;
let token: string;

beforeAll(async () => {
  network = await startNetwork({ apps: [mirror], env: { STREAM_KEEP_ALIVE: '50ms', LOG_LEVEL: 'silent' } });
  token = await network.token();
});
afterAll(() => network.close());

const cardAt = async (url: string, init?: RequestInit) => (await (await fetch(url, init)).json()) as AgentCard;

describe('a card', () => {
  it('is served at each well-known path, without a token or its hidden skills', async () => {
    const card = await cardAt(network.url + CARD);
    expect(JSON.stringify(card)).not.toContain('secret');
    expect(readSkillsExtension(card)).toMatchObject({ deduplicates: true, skills: { reflect: { effects: 'none' } } });
    for (const name of ['agent-card', 'agent'])
      expect(await cardAt(`${network.url}/.well-known/${name}.json`)).toEqual(card);
  });

  it('can be read by a client that knows only 0.3', async () => {
    const { supportedInterfaces: _unknownToIt, ...card } = await cardAt(network.url + CARD);
    const { supportedInterfaces, securityRequirements } = parseLegacyAgentCard(card);
    expect(supportedInterfaces[0]).toMatchObject({ url: `${network.url}/agents/mirror`, protocolBinding: 'JSONRPC' });
    expect(securityRequirements).toContainEqual({ schemes: { bearer: { list: ['a2a'] } } });
  });

  it('has a signature that the official SDK verifies, over HTTP and gRPC', async () => {
    const verify = verifyAgentCardSignature(async (kid, jku = '') => {
      const { keys } = (await (await fetch(jku)).json()) as JSONWebKeySet;
      return keys.find((key) => key.kid === kid) ?? {};
    });
    const client = await sdkClient(`${network.url}/agents/mirror`, { binding: 'GRPC', version: '1.0' }, token);
    const card = await cardAt(network.url + CARD, { headers });
    const extended = AgentCard.toJSON(await client.getAgentCard()) as AgentCard;
    for (const signed of [card, await cardAt(network.url + CARD), extended]) await verify(signed);
    vi.spyOn(console, 'debug').mockImplementation(() => {});
    await expect(verify({ ...card, description: 'altered' })).rejects.toThrow('No valid signature');
  });

  it('can be cached and revalidated', async () => {
    const first = (await fetch(network.url + CARD)).headers;
    expect(first.get('cache-control')).toBe('public, max-age=300');
    const statusWith = async (conditions: Record<string, string>) =>
      (await fetch(network.url + CARD, { headers: conditions })).status;
    expect(await statusWith({ 'if-none-match': first.get('etag') ?? '' })).toBe(304);
    expect(await statusWith({ 'if-modified-since': first.get('last-modified') ?? '' })).toBe(304);
    expect(await statusWith({ 'if-none-match': first.get('etag') ?? '', ...headers })).toBe(200);
  });

  it('lists only URLs that work, behind a proxy at a sub-path', async () => {
    let upstream = '';
    const proxy = createServer((request, response) => {
      const { method, url = '' } = request;
      if (!url.startsWith('/edge/')) return void response.writeHead(404).end();
      const forward = httpRequest(
        upstream + url.slice('/edge'.length),
        { method, headers: request.headers },
        (answer) => {
          answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
        },
      );
      request.pipe(forward);
    });
    onTestFinished(() => void proxy.close());
    const PUBLIC_URL = `${(await listen(proxy)).url}/edge`;
    upstream = (await network.addReplica(mirror, { PUBLIC_URL })).url;

    const { supportedInterfaces } = await cardAt(PUBLIC_URL + CARD, {
      headers: { 'x-forwarded-host': 'evil.invalid' },
    });
    expect(supportedInterfaces.map(({ url }) => url)).toEqual(HTTP_WIRES.map(() => `${PUBLIC_URL}/agents/mirror`));
    for (const wire of HTTP_WIRES) {
      expect(
        (await send(await sdkClient(`${PUBLIC_URL}/agents/mirror`, wire, token), 'reflect')).artifacts,
      ).toHaveLength(1);
    }
  });
});

describe('an event stream', () => {
  it('outlasts the idle limit of a proxy while its task is silent, thanks to keep-alives', async () => {
    const { taskId } = await network.send('mirror', 'hello', { skill: 'hold', returnImmediately: true });
    const subscribeAt = async (replica: string) => {
      const url = await cuttingProxy(replica, 500);
      return (await network.fetch(`/agents/mirror/tasks/${taskId}:subscribe`, { url, headers })).text();
    };
    const quiet = await network.addReplica(mirror, { STREAM_KEEP_ALIVE: '1h' });
    const held = subscribeAt(network.url);
    // Two streams without keep-alives are cut, one after the other, in the time that it is held.
    for (const _twice of [1, 2]) await expect(subscribeAt(quiet.url)).rejects.toThrow('terminated');
    gate.emit(taskId ?? '');
    expect(await held).toMatch(/: keep-alive.*TASK_STATE_COMPLETED/s);
  });

  it('frees its place when the client hangs up, and the task goes on', async () => {
    const { url } = await network.addReplica(mirror, { MAX_STREAMS: '1' });
    const { taskId: id = '' } = await network.send('mirror', 'hello', { skill: 'hold', returnImmediately: true });
    for (const wire of WIRES) {
      const client = await sdkClient(`${url}/agents/mirror`, wire, token);
      const hangUp = new AbortController();
      await vi.waitFor(() => client.resubscribeTask({ tenant: '', id }, { signal: hangUp.signal }).next(), 30_000);
      await expect(client.resubscribeTask({ tenant: '', id }).next()).rejects.toThrow('too many open streams');
      hangUp.abort();
    }
    gate.emit(id);
    await vi.waitFor(async () => expect((await network.getTask('mirror', id)).state).toBe('completed'), 30_000);
  });

  it('goes on after its Last-Event-ID, with no gap and no repeat', async () => {
    const eventsOf = async (response: Response) => (await response.text()).match(/^id: .*\ndata: .*$/gm) ?? [];
    const all = await eventsOf(
      await network.fetch('/agents/mirror/message:stream', { headers, body: { message: messageFor('count') } }),
    );
    const taskId = /"taskId":"(.+?)"/.exec(all[5] ?? '')?.[1];
    const resuming = { ...headers, 'last-event-id': /\d+/.exec(all[5] ?? '')?.[0] ?? '' };
    const rest = await eventsOf(await network.fetch(`/agents/mirror/tasks/${taskId}:subscribe`, { headers: resuming }));
    expect(rest[0]).toContain('"task":');
    expect(rest.slice(1)).toEqual(all.slice(6));
  });
});

it.each(WIRES)('tells a blocked send that its caller hung up, over $binding $version', async (wire) => {
  const hangUp = new AbortController();
  const left = vi.fn<() => void>();
  const spy = vi.spyOn(network.app('mirror').nest.get(TaskService), 'send').mockImplementation((context) => {
    context.onHangUp!(left);
    hangUp.abort();
    return new Promise(() => {});
  });
  onTestFinished(() => spy.mockRestore());
  const client = await sdkClient(`${network.url}/agents/mirror`, wire, token);
  await expect(client.sendMessage(requestFor('hold'), { signal: hangUp.signal })).rejects.toThrow(/abort|cancel/i);
  await vi.waitFor(() => expect(left).toHaveBeenCalledOnce(), 30_000);
});

describe('a failure', () => {
  const failWith = (error: Error) => {
    const spy = vi.spyOn(network.app('mirror').nest.get(TaskService), 'send').mockRejectedValue(error);
    onTestFinished(() => spy.mockRestore());
  };

  it.each(WIRES)('shows no internals over $binding $version', async (wire) => {
    failWith(new Error('SELECT secret FROM keys'));
    const refusal = await send(await sdkClient(`${network.url}/agents/mirror`, wire, token), 'reflect').catch(String);
    expect(refusal).toContain('Internal error');
    expect(refusal).not.toContain('secret');
  });

  it.each(['', '/message:send'])('of the database is a 503 with Retry-After at "%s"', async (path) => {
    failWith(new Error('Connection terminated unexpectedly'));
    const params = { message: messageFor('reflect') };
    const body = path ? params : { jsonrpc: '2.0', id: 1, method: 'SendMessage', params };
    const response = await network.fetch(`/agents/mirror${path}`, { headers, body });
    expect([response.status, response.headers.get('retry-after')]).toEqual([503, '1']);
  });
});

it('documents examples that work as written', async () => {
  const { paths } = await network.json<OpenAPIObject>('/openapi.json');
  for (const path of ['/agents/mirror', '/agents/mirror/message:send', '/agents/mirror/message:stream']) {
    const documented = paths[path]?.post?.requestBody as {
      content: Record<string, { examples: Record<string, { value: object }> }>;
    };
    const body = documented.content['application/json']?.examples.reflect?.value;
    expect(await (await network.fetch(path, { headers, body })).text()).toMatch(/TASK_STATE_COMPLETED.*Good morning/s);
  }
});

it('gives each of several agents its own card and tasks, on one gRPC port', async () => {
  const { url } = await network.addReplica(pair, { PUBLIC_GRPC_URL: 'agents.example:443' });
  expect((await fetch(`${url}/.well-known/agent-card.json`)).status).toBe(404);
  const { supportedInterfaces } = await cardAt(`${url}/agents/strict/.well-known/agent-card.json`);
  expect(supportedInterfaces.filter(({ protocolBinding }) => protocolBinding === 'GRPC')).toMatchObject([
    { url: 'agents.example:443', tenant: 'strict' },
  ]);

  const connect = (agent: string) => sdkClient(`${url}/agents/${agent}`, { binding: 'GRPC', version: '1.0' }, token);
  const strict = await connect('strict');
  await expect(send(strict, 'agree')).rejects.toThrow(`requires the extension ${CITATIONS}`);
  const { id } = (await strict.sendMessage(requestFor('agree'), {
    serviceParameters: { 'A2A-Extensions': CITATIONS },
  })) as { id: string };
  expect(await strict.getTask({ tenant: '', id })).toMatchObject({ id });
  await expect((await connect('mirror')).getTask({ tenant: '', id })).rejects.toThrow('Task not found');
});

@Controller('notes')
class NotesController {
  @Post()
  add(@Body() note: object) {
    return note;
  }
}

it.each([ExpressAdapter, FastifyAdapter])("joins a user's app on %o and leaves its routes alone", async (Adapter) => {
  const env = await network.environmentFor(mirror);
  @Module({ imports: [A2aModule.forRoot({ env })], controllers: [NotesController], providers: [MirrorAgent] })
  class ShopModule {}
  const app = await NestFactory.create(ShopModule, new Adapter(), { logger: false, forceCloseConnections: true });
  onTestFinished(() => app.close());
  await app.setGlobalPrefix('shop').listen(Number(env.PORT), '127.0.0.1');
  const url = `http://127.0.0.1:${env.PORT}/shop`;

  const text = 'a'.repeat(1_100_000);
  expect(await network.json('/notes', { url, token: 'none', body: { text: 'short' } })).toEqual({ text: 'short' });
  expect((await network.fetch('/notes', { url, body: { text } })).status).toBe(413);

  expect((await cardAt(url + CARD)).supportedInterfaces).toHaveLength(HTTP_WIRES.length);
  for (const wire of HTTP_WIRES) {
    const client = await sdkClient(`${url}/agents/mirror`, wire, token);
    const { id } = await send(client, 'reflect', { parts: [{ text }] });
    expect(await client.getTask({ tenant: '', id })).toMatchObject({ id });
    expect(await collect(client.sendMessageStream(requestFor('count')))).toHaveLength(40);
    await expect(send(await sdkClient(`${url}/agents/mirror`, wire), 'reflect')).rejects.toThrow(/token/i);
  }
  const body = { jsonrpc: '2.0', id: 1, method: 'SendMessage', params: { message: messageFor('reflect') } };
  expect(await network.json<{ result: { task: Task } }>('/agents/mirror/', { url, headers, body })).toHaveProperty(
    'result.task',
  );
});
