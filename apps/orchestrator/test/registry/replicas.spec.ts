import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Announcement } from '#a2a';
import { DelegationTokens, platformCaller } from '#auth';
import { freePorts } from '#local';
import { Directory } from '#registry';
import { eventually, startNetwork, type TestNetwork } from '#testing';
import { relay, versioned } from './apps.js';
import { QUICK, RegistryClient } from './registry-client.js';
import orchestrator from '../../src/main.js';

let network: TestNetwork;
let operator: RegistryClient;

beforeAll(async () => {
  network = await startNetwork({ apps: [orchestrator, relay, versioned('steady'), versioned('rolling')], env: QUICK });
  operator = new RegistryClient(network);
});
afterAll(() => network.close());

const vacantUrl = async () => `http://127.0.0.1:${(await freePorts())[0]}`;

/** Registers a replica with the key of the app `steady`. */
async function announce(name: string, url: string): Promise<Response> {
  const profile = { name, version: '1.0.0', description: '', deduplicates: true, skills: [] };
  const agents: Announcement['agents'] = [{ url, publicUrl: url, profile }];
  const token = await network.app('steady').nest.get(DelegationTokens).forApp();
  return network.fetch('/api/v1/replicas/phantom', { method: 'PUT', token, body: { agents } });
}

describe('an enrolled app', () => {
  it('is listed, and found by skill, tag or text', async () => {
    const { url } = network.app('steady');
    expect(await operator.get('steady')).toMatchObject({
      version: '1.0.0',
      cardUrl: `${url}/agents/steady/.well-known/agent-card.json`,
      health: 'healthy',
      skills: [
        { id: 'steady_version', effects: 'none' },
        { id: 'steady_secret', hidden: true },
      ],
      instances: [{ url: `${url}/agents/steady`, source: 'heartbeat' }],
    });
    expect(await operator.names('skill=steady_version')).toEqual(['steady']);
    expect(await operator.names('tag=release')).toEqual(['rolling', 'steady']);
    expect(await operator.names('q=ＳＴＥＡＤＹ+running')).toEqual(['steady']);
    expect(await operator.names('limit=1&cursor=relay')).toEqual(['rolling']);
  });

  it('changes nothing that others read by its heartbeats', async () => {
    const read = async () => {
      const [row] = await network.database.query<{ revision: string; seen: Date }>(
        'SELECT (TABLE rookery.registry_revision), min(seen_at) AS seen FROM rookery.agent_instances',
      );
      return row!;
    };
    const before = await read();
    await eventually(async () => (await read()).seen.getTime() > before.seen.getTime() + 400);
    expect((await read()).revision).toBe(before.revision);
  });

  it("registers under its own agents' names only, and nobody else registers at all", async () => {
    expect((await announce('rolling', await vacantUrl())).status).toBe(403);
    const asOperator = await network.fetch('/api/v1/replicas/phantom', { method: 'PUT', body: { agents: [] } });
    expect(asOperator.status).toBe(403);
  });

  it('is degraded by a dead replica until that is forgotten', async () => {
    const url = await vacantUrl();
    await eventually(async () => {
      await announce('steady', url);
      expect((await operator.get('steady')).health).toBe('degraded');
    });
    await eventually(async () =>
      expect(await operator.get('steady')).toMatchObject({ health: 'healthy', instances: [{}] }),
    );
  });

  it('rolls out a version by range and by weight, and rolls back by leaving', async () => {
    const canary = await network.addReplica(versioned('rolling', '2.0.0'));
    await eventually(async () => (await operator.call('rolling_version')) === '2.0.0');
    expect(await operator.call('rolling_version', { version: '^1' })).toBe('1.0.0');

    await operator.update('rolling', { weights: { '1.0.0': 1, '2.0.0': 0 } });
    await eventually(async () => (await operator.call('rolling_version')) === '1.0.0');
    expect(await operator.call('rolling_version', { version: '^2' })).toBe('2.0.0');

    await canary.close();
    expect(await operator.get('rolling')).toMatchObject({ version: '1.0.0', health: 'healthy' });
  });

  it('stays disabled through heartbeats and restarts, and the change is audited', async () => {
    await operator.update('steady', { enabled: false });
    await (await network.addReplica(versioned('steady'))).close();
    expect(await operator.call('steady_version')).toContain('The agent steady is disabled');
    await operator.update('steady', { enabled: true });
    expect(await operator.call('steady_version')).toBe('1.0.0');
    const audited = "SELECT subject FROM rookery.audit_logs WHERE agent = 'steady' AND action = 'agent.updated'";
    expect(await network.database.query(audited)).toEqual([{ subject: 'local' }, { subject: 'local' }]);
  });

  it("stays known when its last replica leaves, and keeps the router's skills as they are", async () => {
    const directory = network.app('orchestrator').nest.get(Directory);
    const replica = await network.addReplica(versioned('brief'));
    const skills = directory.skills(platformCaller('ada'));
    expect(skills.map(({ skill }) => skill)).toContain('brief_version');
    expect(await operator.remove('brief')).toBe(409);

    await replica.close();
    expect(await operator.get('brief')).toMatchObject({ health: 'down', instances: [] });
    expect(directory.skills(platformCaller('bob'))).toBe(skills);
    expect(await operator.remove('brief')).toBe(204);
    expect(await operator.names()).not.toContain('brief');
  });

  it('offers a caller what its scopes allow, and on request the public skills that they do not', async () => {
    await operator.update('rolling', { scopes: ['beta'] });
    const directory = network.app('orchestrator').nest.get(Directory);
    const offered = (scopes: string[], withheld: boolean) =>
      directory
        .skills(platformCaller('ada', scopes), { withheld })
        .filter(({ agent }) => agent === 'rolling')
        .map(({ skill }) => skill);
    expect(offered([], false)).toEqual([]);
    expect(offered([], true)).toEqual(['rolling_version']);
    expect(offered(['beta', 'staff'], false)).toEqual(['rolling_version', 'rolling_secret']);
  });

  it('learns of a change by a hint, with no poll or failed call', async () => {
    const replica = await network.addReplica(relay, { DIRECTORY_POLL_INTERVAL: '1h' });
    await network.addReplica(versioned('hinted'));
    const skills = () => replica.nest.get(Directory).skills(platformCaller('ada'));
    await eventually(() => expect(skills().map(({ agent }) => agent)).toContain('hinted'));
  });

  it('loses its agents when it is revoked', async () => {
    await network.addReplica(versioned('revoked'));
    expect((await network.fetch('/api/v1/enrolments/revoked', { method: 'DELETE' })).ok).toBe(true);
    await eventually(async () => (await operator.call('revoked_version')).includes('No agent offers'));
  });

  it('still reaches its peers with the orchestrator down', async () => {
    await network.app('orchestrator').close();
    expect(await operator.call('steady_version')).toBe('1.0.0');
  });
});
