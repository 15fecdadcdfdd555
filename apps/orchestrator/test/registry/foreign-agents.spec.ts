import { generateKeyPairSync } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { AgentCard, generateAgentCardSignature, TaskState } from '@a2a-js/sdk';
import express from 'express';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { platformCaller } from '#auth';
import { PeerClient } from '#client';
import { freePorts } from '#local';
import { Directory } from '#registry';
import { eventually, startNetwork, type TestNetwork } from '#testing';
import orchestrator from '../../src/main.js';
import { relay, versioned } from './apps.js';
import { type ForeignOptions, startForeignAgent } from './foreign-agent.js';
import { QUICK, RegistryClient } from './registry-client.js';

let network: TestNetwork;
let operator: RegistryClient;

beforeAll(async () => {
  const env = { ...QUICK, PUSH_ALLOW_PUBLIC: 'false', PUSH_ALLOW_HOSTS: 'localhost' };
  network = await startNetwork({ apps: [orchestrator, relay], env });
  operator = new RegistryClient(network);
});
afterAll(() => network.close());

/** Those made for a task, which unlike the registry's checks are traced. */
const calls = (agent: { requests: { url: string; headers: IncomingHttpHeaders }[] }) =>
  agent.requests.filter(({ url, headers }) => url.startsWith('/a2a') && 'traceparent' in headers);
const at = (url: string) => [{ url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' }];

describe('joining by URL', () => {
  const kinds = (['1.0', '0.3'] as const).flatMap((protocol) =>
    (['JSONRPC', 'HTTP+JSON', 'GRPC'] as const).flatMap((binding) =>
      [true, false].map((streaming): ForeignOptions => ({ protocol, binding, streaming })),
    ),
  );

  it.each(kinds)('relays a question and its answer over $protocol $binding, streaming $streaming', async (kind) => {
    const { name } = await operator.register({ url: (await startForeignAgent(kind)).url });
    const asked = await network.send('relay', { skill: `${name}/shout`, input: 'ask' });
    expect([asked.state, asked.statusText]).toEqual(['input-required', 'Shout what?']);
    const answered = await network.send('relay', 'rooks', { taskId: asked.taskId });
    expect([answered.state, answered.text]).toEqual(['completed', 'ROOKS']);
    expect(await operator.remove(name)).toBe(204);
  });

  it.each(kinds.filter(({ streaming }) => streaming))(
    'passes a cancellation on over $protocol $binding',
    async (kind) => {
      const agent = await startForeignAgent(kind);
      const { name } = await operator.register({ url: agent.url });
      const { taskId } = await network.send('relay', { skill: `${name}/shout`, input: 'ask' });
      await network.call('relay', 'CancelTask', { id: taskId });
      await eventually(() => expect([...agent.states.values()]).toEqual([TaskState.TASK_STATE_CANCELED]));
    },
  );

  it('finds a card at the former well-known path, or by its own URL', async () => {
    const { url } = await startForeignAgent({ cardPath: '/.well-known/agent.json' });
    const cardUrl = `${url}/.well-known/agent.json`;
    expect(await operator.register({ url: ` ${url}/ `, name: 'by-base' })).toMatchObject({
      cardUrl,
      health: 'healthy',
    });
    expect(await operator.register({ url: cardUrl, name: 'by-card' })).toMatchObject({ cardUrl });
    await expect(operator.register({ url, name: 'by-card' })).rejects.toThrow(/409.*already registered/);
  });

  it.each([
    [{ protocolVersion: '0.2.5' }, 'an older draft of the A2A protocol (0.2.5)'],
    [{ protocolVersion: undefined, preferredTransport: undefined }, 'an older draft'],
    [{ preferredTransport: 'SMTP' }, 'SMTP, is none of'],
    [{ skills: [{ name: 'no id' }] }, 'skills[0].id'],
    [{ name: '天气' }, 'name: required'],
    [{ description: 'x'.repeat(2 ** 20) }, 'larger than'],
  ])('says why a card is refused (%#)', async (change, reason) => {
    const agent = await startForeignAgent({ protocol: '0.3' });
    Object.assign(agent.card, change);
    await expect(operator.register({ url: agent.url })).rejects.toThrow(reason);
  });

  it('picks up a changed card, and notices the agent going down', async () => {
    const agent = await startForeignAgent();
    const { name } = await operator.register({ url: agent.url });
    Object.assign(agent.card, { version: '2.0.0', skills: [{ id: 'yell', description: 'Holds \0 and \ud800' }] });
    await eventually(async () => (await operator.get(name)).version === '2.0.0');
    expect(await operator.call('yell')).toBe('HELLO');
    agent.stop();
    await eventually(async () => (await operator.get(name)).health === 'down');
  });

  it('falls back to a declared stand-in when the agent is gone', async () => {
    const [original, standIn] = [await startForeignAgent(), await startForeignAgent()];
    const { name } = await operator.register({ url: original.url });
    await expect(operator.register({ url: standIn.url, fallbackFor: 'misspelt' })).rejects.toThrow('no agent named');
    await operator.register({ url: standIn.url, fallbackFor: name });
    original.stop();
    expect(await operator.call(`${name}/shout`)).toBe('HELLO');
  });

  it('takes a second instance, which serves when the first is gone', async () => {
    const [first, second] = [await startForeignAgent(), await startForeignAgent()];
    const { name } = await operator.register({ url: first.url });
    await network.json(`/api/v1/agents/${name}/instances`, { body: { url: second.url } });
    first.stop();
    expect(await operator.call(`${name}/shout`)).toBe('HELLO');
    await eventually(async () => (await operator.get(name)).health === 'degraded');
    const cardUrl = `${first.url}/.well-known/agent-card.json`;
    await network.fetch(`/api/v1/agents/${name}/instances?cardUrl=${cardUrl}`, { method: 'DELETE' });
    expect((await operator.get(name)).health).toBe('healthy');
  });

  it("joins another network's Rookery agent, by its signed card and a token of that network", async () => {
    const [port] = await freePorts(3);
    const { url } = await network.addReplica(relay, { PORT: String(port), PUBLIC_GRPC_URL: `127.0.0.1:${port! + 1}` });
    const cardKey = await network.json('/.well-known/card-keys.json', { url });
    const credentials = { type: 'bearer', token: await network.token({ sub: 'other-network' }) };
    const far = await operator.register({ url, name: 'far', binding: 'GRPC', cardKey, credentials });
    expect(far.skills).toMatchObject([{ id: 'relay', effects: 'unknown' }]);
    const { name } = await operator.register({ url: (await startForeignAgent()).url });
    const reply = await network.send('relay', { skill: 'far/relay', input: { skill: `${name}/shout` } });
    expect(reply.text).toBe('HELLO');
  });

  it("checks a card's signature against the given key, now and later", async () => {
    const [own, other] = [0, 1].map(() => generateKeyPairSync('ec', { namedCurve: 'P-256' }));
    const agent = await startForeignAgent();
    const cardKey = own!.publicKey.export({ format: 'jwk' });
    await expect(operator.register({ url: agent.url, cardKey })).rejects.toThrow('has no signature');

    const sign = generateAgentCardSignature(own!.privateKey, { alg: 'ES256', kid: 'one', typ: 'JOSE' });
    agent.card.signatures = (await sign(AgentCard.fromJSON(agent.card))).signatures;
    const wrongKey = other!.publicKey.export({ format: 'pem', type: 'spki' });
    await expect(operator.register({ url: agent.url, cardKey: wrongKey })).rejects.toThrow('does not match');
    const { name } = await operator.register({ url: agent.url, cardKey });

    agent.card.description = 'Altered';
    await eventually(async () => (await operator.get(name)).health === 'down');
    expect((await operator.get(name)).description).toBe('Shouts');
  });
});

describe('credentials', () => {
  it('are not used for an app that is not enrolled to call the agent', async () => {
    const agent = await startForeignAgent();
    const { name } = await operator.register({ url: agent.url });
    const { nest } = await network.addReplica(versioned('ungranted'));
    const caller = platformCaller('ada');
    const peer = await nest.get(Directory).resolve(`${name}/shout`, caller);
    const delegation = { from: 'ungranted', caller, headers: {}, signal: new AbortController().signal };
    const session = nest.get(PeerClient).connect(peer, peer.instances[0]!, delegation);
    await expect(session.list({})).rejects.toThrow('is not enrolled to call');
    expect(calls(agent)).toEqual([]);
  });

  it.each([
    [undefined, {}],
    [{ type: 'bearer', token: 'Bearer s3cret\n' }, { headers: { authorization: 'Bearer s3cret' } }],
    [{ type: 'apiKey', key: 's3cret' }, { headers: { 'x-api-key': 's3cret' } }],
    [{ type: 'apiKey', key: 's3cret', in: 'query', name: 'key' }, { url: '/a2a?key=s3cret' }],
  ])('are sent as configured, and no token of the network is (%#)', async (credentials, expected) => {
    const agent = await startForeignAgent();
    const registered = await operator.register({ url: agent.url, credentials });
    expect(await operator.call(`${registered.name}/shout`)).toBe('HELLO');
    expect(calls(agent)).toMatchObject([expected]);
    expect(JSON.stringify(agent.requests)).not.toContain('eyJ');
    const stored = await network.database.query(
      'SELECT i::text FROM rookery.agent_instances i UNION ALL SELECT a::text FROM rookery.audit_logs a',
    );
    expect(JSON.stringify([registered, stored])).not.toContain('s3cret');
  });

  it('are kept out of the error of an agent that repeats them', async () => {
    const agent = await startForeignAgent();
    agent.admits = () => false;
    const { name } = await operator.register({ url: agent.url, credentials: { type: 'bearer', token: 's3cret' } });
    expect(await operator.call(`${name}/shout`)).toContain('Bearer [redacted] is not welcome');
  });

  it('get an OAuth token once, and again when it is refused', async () => {
    const agent = await startForeignAgent();
    let [issued, revokedUpTo] = [0, 0];
    agent.app.post('/token', express.urlencoded(), ({ headers, body }, response) => {
      expect([headers.authorization, body]).toEqual([
        `Basic ${btoa('rookery:s3%3Acret')}`,
        { grant_type: 'client_credentials', scope: 'shout' },
      ]);
      response.json({ access_token: `token-${++issued}`, expires_in: 3600 });
    });
    agent.admits = (authorization) => Number(authorization?.replace('Bearer token-', '')) > revokedUpTo;
    const client = { tokenUrl: `${agent.url}/token`, clientId: 'rookery', clientSecret: 's3:cret', scope: 'shout' };
    const { name } = await operator.register({ url: agent.url, credentials: { type: 'oauth2', ...client } });

    expect(await operator.call(`${name}/shout`)).toBe('HELLO');
    expect(await operator.call(`${name}/shout`)).toBe('HELLO');
    revokedUpTo = issued;
    expect(await operator.call(`${name}/shout`)).toBe('HELLO');
    const [first, ...later] = calls(agent).map(({ headers }) => headers.authorization);
    expect(later.map((token) => token === first)).toEqual([true, true, false]);
  });

  it('follow neither a card, a redirect nor a changed URL to another origin', async () => {
    const [agent, elsewhere] = [await startForeignAgent(), await startForeignAgent()];
    const credentials = { type: 'bearer', token: 's3cret' };
    const { name } = await operator.register({ url: agent.url, credentials });

    agent.card.supportedInterfaces = at(`${elsewhere.url}/a2a`);
    await eventually(
      async () => (await operator.get(name)).instances[0]?.problem?.includes('not registered for') ?? false,
    );
    expect(await operator.call(`${name}/shout`)).toBe('HELLO');
    await expect(operator.register({ url: agent.url, credentials })).rejects.toThrow('give `endpoint`');
    await expect(operator.update(name, { url: elsewhere.url })).rejects.toThrow('not registered for');
    agent.app.get('/moved.json', (_, response) => response.redirect(`${elsewhere.url}/.well-known/agent-card.json`));
    await expect(operator.register({ url: `${agent.url}/moved.json`, credentials })).rejects.toThrow('redirects');
    expect(elsewhere.requests).toEqual([]);

    await operator.update(name, { endpoint: `${elsewhere.url}/a2a`, credentials });
    expect([await operator.call(`${name}/shout`), calls(elsewhere).length]).toEqual(['HELLO', 1]);
  });
});

describe("a tenant's admin", () => {
  const member = async (tenant: string, scope: string) =>
    new RegistryClient(network, await network.token({ sub: 'ada', tenant, scope }));
  const allowed = (url: string) => url.replace('127.0.0.1', 'localhost');

  it('registers agents that other tenants neither see nor are routed to', async () => {
    const [admin, colleague, outsider] = [
      await member('acme', 'admin'),
      await member('acme', 'a2a'),
      await member('zenith', 'a2a admin'),
    ];
    const agent = await startForeignAgent();
    await admin.register({ url: allowed(agent.url), name: 'private' });

    expect(await colleague.call('private/shout')).toBe('HELLO');
    expect(await outsider.call('private/shout')).toContain('No agent offers');
    expect(await outsider.names()).not.toContain('private');
    expect([await outsider.remove('private'), await colleague.remove('private')]).toEqual([404, 403]);
    expect(await outsider.register({ url: allowed(agent.url), name: 'private' })).toMatchObject({ tenant: 'zenith' });
  });

  it('can neither shadow nor change a shared agent', async () => {
    const admin = await member('acme', 'admin');
    const { url } = await startForeignAgent();
    await expect(admin.register({ url: allowed(url), name: 'relay' })).rejects.toThrow('409');
    await expect(admin.update('relay', { enabled: false })).rejects.toThrow('Missing scope: operator');
  });

  it('reaches no address that the guard refuses, by any field', async () => {
    const admin = await member('acme', 'admin');
    const [agent, inside] = [await startForeignAgent(), await startForeignAgent()];
    const url = allowed(agent.url);
    const credentials = { type: 'oauth2', tokenUrl: inside.url, clientId: 'a', clientSecret: 'b' };
    for (const request of [{ url: inside.url }, { url, endpoint: inside.url }, { url, credentials }]) {
      await expect(admin.register(request)).rejects.toThrow('not an allowed destination');
    }
    agent.card.supportedInterfaces = at(inside.url);
    await expect(admin.register({ url })).rejects.toThrow('not an allowed destination');
    expect(inside.requests).toEqual([]);
  });
});
