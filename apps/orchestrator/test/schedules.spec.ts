import { Agent, defineApp, Skill } from 'rookery';
import { eventually, startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import orchestrator from '../src/main.js';

const runs = [];

@Agent({ name: 'clock', description: 'Ticks' })
class Clock {
  @Skill({ id: 'tick', description: 'Notes who called', effects: 'keyed' })
  async tick(task) {
    await task.step('note', () => void runs.push(`${task.text} by ${task.caller.subject}`));
    if (task.text.startsWith('slow')) await task.sleep('nap', '1h');
  }
}

let network;
beforeAll(async () => {
  network = await startNetwork({ apps: [orchestrator, defineApp({ agents: [Clock] })] });
  await network.addReplica(orchestrator);
});
afterAll(() => network.close());

const YEARLY = '0 0 1 1 *';
const route = (name) => `/api/v1/schedules/${name}`;
const save = (name, fields, token?) =>
  network.fetch(route(name), { token, method: 'PUT', body: { cron: YEARLY, skill: 'tick', input: name, ...fields } });
const get = (name, token?) => network.json(route(name), { token });
const historyOf = (name, length, token?) =>
  eventually(async () => {
    const { history } = await get(name, token);
    return history.length >= length && history.toReversed();
  });
/** Moves a schedule's next time into the past. */
const makeDue = (name, time = new Date(Date.now() - 1000)) =>
  network.database.query('UPDATE rookery.schedules SET next_at = $2, claim_at = $2 WHERE name = $1', [name, time]);

describe.concurrent('a schedule', () => {
  it('starts each time once among replicas, as its owner, until it is paused', async () => {
    const token = await network.token({ sub: 'ada' });
    await save('often', { cron: '* * * * * *', overlap: 'allow' }, token);
    await historyOf('often', 3, token);
    expect(
      (await network.json(route('often'), { token, method: 'PATCH', body: { paused: true } })).nextAt,
    ).toBeUndefined();
    await eventually(async () => {
      const { history } = await get('often', token);
      expect(history.map(({ state }) => state)).toEqual(
        runs.filter((run) => run === 'often by ada').map(() => 'completed'),
      );
    });
  });

  it('gives the same run when a replica that started it died before saying so', async () => {
    const time = new Date(Date.now() - 1000);
    await save('once', { overlap: 'allow' });
    for (let claims = 0; claims < 2; claims++) {
      await makeDue('once', time);
      await eventually(async () => Date.parse((await get('once')).nextAt) > Date.now());
    }
    await eventually(async () => (await get('once')).history[0].state === 'completed');
    expect(runs.filter((run) => run.startsWith('once'))).toHaveLength(1);
  });

  it.each([
    ['skip', ['working', 'overlapped']],
    ['allow', ['working', 'working']],
    ['cancel', ['canceled', 'working']],
  ])('with overlap %s gives %j', async (overlap, expected) => {
    await save(`slow-${overlap}`, { overlap });
    await makeDue(`slow-${overlap}`, new Date(Date.now() - 2000));
    await historyOf(`slow-${overlap}`, 1);
    await makeDue(`slow-${overlap}`);
    expect((await historyOf(`slow-${overlap}`, 2)).map(({ state, outcome }) => state ?? outcome)).toEqual(expected);
  });

  it('with overlap queue starts once the last run has ended', async () => {
    await save('slow-queue', { overlap: 'queue' });
    await makeDue('slow-queue', new Date(Date.now() - 2000));
    const [{ taskId }] = await historyOf('slow-queue', 1);
    await makeDue('slow-queue');
    await eventually(
      async () =>
        (await network.database.query(`SELECT FROM rookery.schedules WHERE name = 'slow-queue' AND claim_at > next_at`))
          .length > 0,
    );
    expect((await get('slow-queue')).history).toHaveLength(1);
    await network.json(`/api/v1/runs/${taskId}/cancel`, { method: 'POST' });
    expect((await historyOf('slow-queue', 2))[1].outcome).toBe('started');
  });

  it.each([
    ['latest', ['missed', 'started']],
    ['skip', ['missed']],
    ['all', ['started', 'started', 'started']],
  ])('with missed %s gives %j for three times', async (missed, expected) => {
    await save(`late-${missed}`, { missed, overlap: 'allow' });
    await makeDue(`late-${missed}`, new Date(Date.UTC(new Date().getUTCFullYear() - 2)));
    await eventually(async () => Date.parse((await get(`late-${missed}`)).nextAt) > Date.now());
    expect((await historyOf(`late-${missed}`, 1)).map(({ outcome }) => outcome)).toEqual(expected);
  });

  it('stops when its owner is revoked, and goes when they are erased', async () => {
    const { id } = await network.json('/api/v1/clients', { body: { name: 'cron' } });
    await save('revoked', {}, await network.token({ sub: id }));
    await network.fetch(`/api/v1/clients/${id}`, { method: 'DELETE' });
    await eventually(async () => {
      await makeDue('revoked');
      expect((await historyOf('revoked', 1)).at(-1).outcome).toBe('refused');
    });
    await eventually(async () => (await get('revoked')).nextAt === undefined);
    await network.json('/api/v1/erasures', { body: { subject: id } });
    expect((await network.fetch(route('revoked'))).status).toBe(404);
  });

  it("is hidden from other users and tenants, but not from its tenant's admin", async () => {
    const tokens = await Promise.all(
      [
        { sub: 'ann' },
        { sub: 'bob' },
        { sub: 'ann', tenant: 'globex', scope: 'a2a admin' },
        { sub: 'cy', scope: 'admin' },
      ].map((claims) => network.token(claims)),
    );
    await save('private', {}, tokens[0]);
    expect(
      await Promise.all(tokens.map(async (token) => (await network.fetch(route('private'), { token })).status)),
    ).toEqual([200, 404, 404, 200]);
    expect((await save('private', {}, tokens[1])).status).toBe(409);
    expect((await network.json('/api/v1/schedules', { token: tokens[1] })).items).toEqual([]);
  });

  it.each([
    ['cron', { cron: 'every day' }],
    ['cron', { cron: '61 * * * *' }],
    ['cron', { cron: '0 0 30 2 *' }],
    ['timeZone', { timeZone: 'Mars/Olympus' }],
    ['skill', { skill: 'tock' }],
  ])('is refused for a bad %s: %j', async (path, fields) => {
    expect(await (await save('bad', fields)).json()).toMatchObject({ status: 400, errors: [{ path }] });
  });
});
