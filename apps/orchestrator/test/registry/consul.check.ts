/** Needs `consul` on the PATH, so it is not part of `npm test`. `.ci/checks/52-consul` runs it. */
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { attestedText, type ConsulClaim } from '#a2a';
import { DelegationTokens } from '#auth';
import { freePorts } from '#local';
import { eventually, startNetwork, type TestNetwork } from '#testing';
import { relay, versioned } from './apps.js';
import { QUICK, RegistryClient } from './registry-client.js';
import orchestrator from '../../src/main.js';

const ONLY_CONSUL = { ORCHESTRATOR_URL: '' };

let ports: number[];
let consul: ChildProcess;
let network: TestNetwork;
let operator: RegistryClient;

const consulUrl = () => `http://127.0.0.1:${ports[0]}`;
const put = (path: string, body?: object) =>
  fetch(`${consulUrl()}/v1/${path}`, { method: 'PUT', body: JSON.stringify(body) });

async function entriesOf(agent: string) {
  const response = await fetch(`${consulUrl()}/v1/health/service/rookery?tag=${agent}`);
  return (await response.json()) as { Service: { ID: string; Meta: ConsulClaim } }[];
}

async function startConsul(): Promise<void> {
  const [http, server, lan] = ports;
  const config = `disable_update_check = true
    connect { enabled = false }
    ports { http = ${http}, server = ${server}, serf_lan = ${lan}, serf_wan = -1, dns = -1, grpc = -1 }`;
  consul = spawn('consul', ['agent', '-dev', '-bind=127.0.0.1', '-hcl', config], { stdio: 'ignore' });
  await eventually(() => entriesOf('any'));
}

async function stopConsul(): Promise<void> {
  consul.kill();
  await once(consul, 'exit');
}

beforeAll(async () => {
  ports = await freePorts(3);
  await startConsul();
  network = await startNetwork({ apps: [orchestrator, relay], env: { ...QUICK, CONSUL_URL: consulUrl() } });
  operator = new RegistryClient(network);
});

afterAll(async () => {
  await stopConsul();
  await network.close();
});

const isHealthy = (name: string) => async () => (await operator.get(name)).health === 'healthy';

describe('with Consul', () => {
  it('finds an app that knows no orchestrator, until it leaves', async () => {
    const replica = await network.addReplica(versioned('lone'), ONLY_CONSUL);
    await eventually(isHealthy('lone'));
    expect((await operator.get('lone')).instances).toMatchObject([{ source: 'consul' }]);
    expect(await operator.call('lone_version')).toBe('1.0.0');
    const checks = async () => (await fetch(`${consulUrl()}/v1/agent/checks`)).text();
    await eventually(async () => expect(await checks()).toContain('/agents/lone/.well-known/agent-card.json: 200 OK'));

    await replica.close();
    expect(await entriesOf('lone')).toEqual([]);
    await eventually(async () => expect((await operator.get('lone')).instances).toEqual([]));
  });

  it('counts once a replica that registers in both ways', async () => {
    await eventually(async () => expect(await entriesOf('relay')).toHaveLength(1));
    await eventually(async () =>
      expect((await operator.get('relay')).instances).toMatchObject([{ source: 'heartbeat' }]),
    );
  });

  it('takes a replica out of service while Consul says that it is failing', async () => {
    await network.addReplica(versioned('serviced'), ONLY_CONSUL);
    await eventually(isHealthy('serviced'));
    const [entry] = await entriesOf('serviced');
    await put(`agent/service/maintenance/${entry?.Service.ID}?enable=true`);
    await eventually(async () => expect((await operator.get('serviced')).health).toBe('down'));
    await put(`agent/service/maintenance/${entry?.Service.ID}?enable=false`);
    await eventually(isHealthy('serviced'));
  });

  it("ignores entries that are altered, expired, or under another app's name", async () => {
    const replica = await network.addReplica(versioned('honest'), ONLY_CONSUL);
    await eventually(isHealthy('honest'));
    const genuine = (await entriesOf('honest'))[0]!.Service.Meta;
    const signed = (claim: ConsulClaim) => ({
      ...claim,
      signature: replica.nest.get(DelegationTokens).attest(attestedText(claim)),
    });
    // Each names an address that serves a card, so only the signature stands in its way.
    const alias = (url: string) => url.replace('127.0.0.1', 'localhost');
    const forgeries = [
      { ...genuine, url: alias(genuine.url) },
      signed({ ...genuine, url: alias(genuine.url), expires: new Date(0).toISOString() }),
      signed({ ...genuine, agent: 'relay', url: alias(`${network.app('relay').url}/agents/relay`) }),
      { app: 'honest' },
    ];
    for (const [index, Meta] of forgeries.entries()) {
      expect((await put('agent/service/register', { ID: `forged-${index}`, Name: 'rookery', Meta })).ok).toBe(true);
    }

    await network.addReplica(versioned('later'), ONLY_CONSUL);
    await eventually(isHealthy('later'));
    expect((await operator.get('honest')).instances).toHaveLength(1);
    expect((await operator.get('relay')).instances).toHaveLength(1);
  });

  it('keeps serving while Consul is down, and fills a new one', async () => {
    await network.addReplica(versioned('durable'), ONLY_CONSUL);
    await eventually(isHealthy('durable'));
    await stopConsul();
    expect(await operator.call('durable_version')).toBe('1.0.0');
    await startConsul();
    await eventually(async () => expect(await entriesOf('durable')).toHaveLength(1));
    await eventually(isHealthy('durable'));
  });
});
