import { eventually, type RequestOptions, startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { type Page, workflowSchema } from '#api';
import probe from '../../agents/probe/src/main.js';
import orchestrator from '../src/main.js';
import { Api, problemIn, statesOf } from './api.js';
import { Greenhouse, greenhouse } from './greenhouse.js';

let network: TestNetwork;
let api: Api;
let plants: Greenhouse;
let replica: string;

beforeAll(async () => {
  network = await startNetwork({
    apps: [orchestrator, probe, greenhouse],
    env: { MAX_PARALLEL_STEPS: '4', MAX_RUN_STEPS: '200' },
  });
  api = new Api(network);
  plants = network.app('greenhouse').nest.get(Greenhouse);
  replica = (await network.addReplica(orchestrator)).url;
});
afterAll(() => network.close());
beforeEach(() => plants.reset());

async function save(name: string, body: object, options?: RequestOptions) {
  return workflowSchema.parse(await network.json(`/api/v1/workflows/${name}`, { ...options, method: 'PUT', body }));
}

const start = (name: string, input?: unknown, options?: RequestOptions) =>
  api.run(`workflows/${name}/runs`, { ...options, body: { input } });

let made = 0;
async function run(definition: object, input?: unknown) {
  return start((await save(`w${++made}`, definition)).name, input);
}

const echo = (id: string, input: unknown, more?: object) => ({ id, skill: 'probe', input, ...more });
const water = (id: string, more?: object) => ({ id, skill: 'water_plants', input: id, ...more });

describe('a step', () => {
  it('gets the results of those before it, as text or as data', async () => {
    const steps = [
      echo('sum', 'total: ${steps.a.data.n + steps.b.data}', { needs: ['a', 'b'] }),
      echo('a', { n: '${input.n + 1}' }),
      echo('b', '${input.n / 2}'),
    ];
    expect(await run({ steps, output: { text: '${steps.sum.text}' } }, { n: 3 })).toMatchObject({
      state: 'completed',
      answer: 'total: 5.5',
      output: { text: 'total: 5.5' },
      workflow: { version: 1 },
      steps: [
        { id: 'a', data: { n: 4 } },
        { id: 'b', data: 1.5 },
        { id: 'sum', needs: ['a', 'b'], agent: 'probe' },
      ],
    });
  });

  it('is skipped unless `when` holds, and later steps can tell', async () => {
    const steps = [water('roses', { when: 'input.dry' }), echo('after', '${steps.roses.state}', { needs: 'roses' })];
    const done = await run({ steps }, { dry: false });
    expect([done.answer, statesOf(done), plants.watered]).toEqual([
      'skipped',
      { roses: 'skipped', after: 'completed' },
      [],
    ]);
  });

  it('runs for each item, a bounded number at once', async () => {
    const steps = [
      { id: 'each', skill: 'measure_humidity', forEach: '${input}', input: 'bed ${item} of ${index + 1}' },
      echo('all', '${steps.each.data.map(d, d.humidity)}', { needs: 'each' }),
    ];
    const release = plants.hold();
    const running = run({ steps, output: '${steps.all.data}' }, [1, 2, 3, 4, 5, 6]);
    await eventually(() => expect(plants.measuring).toBe(4));
    release();
    const done = await running;
    expect([done.output, plants.mostMeasuring]).toEqual([[40, 40, 40, 40, 40, 40], 4]);
    expect(done.steps[5]).toMatchObject({ id: 'each[5]', within: ['each'], state: 'completed' });
    expect(await run({ steps, output: '${steps.all.data}' }, [])).toMatchObject({ output: [] });
    expect(await run({ steps }, Array(300).fill(1))).toMatchObject({
      state: 'failed',
      error: { code: 'too_many_steps', step: 'each' },
    });
  });

  it('may fail if it is optional', async () => {
    plants.broken.add('ferns');
    const steps = [
      water('ferns', { optional: true }),
      { id: 'rest', skill: 'water_plants', forEach: ['roses', 'ferns'], optional: true },
      { id: 'gone', skill: 'no_such_skill', optional: true },
    ];
    const done = await run({
      steps,
      output: ['${steps.ferns.error.code}', '${steps.rest.text}', '${steps.gone.error.code}'],
    });
    expect(done).toMatchObject({ state: 'completed', output: ['pump', 'Done: roses', 'unknown_skill'] });
  });

  it('times out, is tried again and falls back, and the run shows why', async () => {
    plants.broken.add('bed');
    const steps = [
      {
        id: 'flaky',
        skill: 'measure_humidity',
        input: 'bed',
        retry: { attempts: 2, backoff: '1ms' },
        fallback: ['probe'],
      },
      echo('slow', { script: { sleepMs: 60_000 } }, { timeout: '50ms', retry: 0, optional: true }),
      echo('future', 'x', { agent: 'probe', version: '^9.0.0', optional: true }),
    ];
    const failure = { message: 'The pump is broken' };
    expect((await run({ steps })).steps).toMatchObject([
      { agent: 'probe', text: 'bed', attempts: 3, attemptLog: [{ failure }, { failure }, { fallback: true }] },
      { state: 'failed', attempts: 1, error: { code: 'timeout' } },
      { state: 'failed', error: { code: 'no_matching_version' } },
    ]);
  });

  it('passes files on', async () => {
    const files = [{ raw: 'AAEC', filename: 'a.bin' }];
    await save('files', {
      steps: [{ id: 'a', skill: 'probe' }, echo('b', 'Here', { needs: 'a', files: '${steps.a.files}' })],
    });
    expect((await api.run('workflows/files/runs', { body: { files } })).steps[1]).toMatchObject({
      text: 'Here',
      files,
    });
  });

  it('may be another workflow, but not its own', async () => {
    await save('double', { steps: [echo('twice', '${input * 2}')], output: '${steps.twice.data}' });
    const steps = [{ id: 'each', skill: 'double', forEach: [1, 2] }];
    const done = await run({ steps, output: '${steps.each.data}' });
    expect([done.output, done.steps.map(({ id }) => id)]).toEqual([
      [2, 4],
      ['each[0].twice', 'each[1].twice'],
    ]);
    await save('again', { steps: [{ id: 'a', skill: 'orchestrator/again' }] });
    expect(await start('again')).toMatchObject({ state: 'failed', error: { code: 'workflow_loop' } });
  });

  it('fails with the expression that could not be evaluated', async () => {
    expect(await run({ steps: [echo('a', { n: '${input.angle}' })] })).toMatchObject({
      error: { code: 'expression_failed', step: 'a', message: 'input: No such key: angle, in ${input.angle}' },
      steps: [{ id: 'a', state: 'failed' }],
    });
  });

  it('needs the scopes of its skill, whoever saved the workflow', async () => {
    await save('watering', { steps: [water('roses')] });
    const done = await start('watering', {}, { token: await network.token({ sub: 'visitor' }) });
    expect([done.error?.code, plants.watered]).toEqual(['missing_scope', []]);
  });
});

describe('a run', () => {
  it('that fails finishes its other branches, and its retry does only what is left, by the same version', async () => {
    plants.broken.add('ferns').add('moss');
    const steps = [
      water('roses'),
      water('ferns', { needs: 'roses' }),
      water('palms', { needs: 'ferns' }),
      water('cacti'),
      water('moss', { optional: true }),
    ];
    await save('round', { steps });
    const failed = await start('round');
    expect(failed.error).toEqual({ code: 'pump', message: 'The pump is broken', agent: 'greenhouse', step: 'ferns' });
    expect(statesOf(failed)).toEqual({
      roses: 'completed',
      ferns: 'failed',
      palms: 'skipped',
      cacti: 'completed',
      moss: 'failed',
    });

    plants.reset();
    await save('round', { steps: [water('weeds')] });
    const retried = await api.run(`runs/${failed.taskId}/retry`, { method: 'POST', url: replica });
    expect(retried).toMatchObject({ state: 'completed', workflow: { name: 'round', version: 1 } });
    expect(statesOf(retried)).toEqual({ ...statesOf(failed), ferns: 'completed', palms: 'completed' });
    expect(plants.watered).toEqual(['ferns', 'palms']);
  });

  it('goes on from a question on another replica, after its workflow was deleted', async () => {
    const steps = [
      water('roses'),
      echo('which', { script: { ask: 'Which next?' } }, { needs: 'roses' }),
      water('next', { needs: 'which', input: '${steps.which.text}' }),
    ];
    await save('asking', { steps });
    const asked = await start('asking');
    expect([asked.answer, statesOf(asked)]).toEqual([
      'Which next?',
      { roses: 'completed', which: 'input-required', next: 'pending' },
    ]);
    await network.fetch('/api/v1/workflows/asking', { method: 'DELETE' });
    expect(await api.problem('workflows/asking/runs', { body: {}, url: replica })).toMatchObject({ status: 404 });
    expect(await api.ask({ taskId: asked.taskId, text: 'ferns' }, { url: replica })).toMatchObject({
      state: 'completed',
    });
    expect(plants.watered).toEqual(['roses', 'ferns']);
  });

  it('is finished by another replica when its own stops', async () => {
    const leaving = await network.addReplica(orchestrator, { DRAIN_TIMEOUT: '1ms' });
    await save('handover', {
      steps: [
        water('roses'),
        { id: 'wait', skill: 'measure_humidity', needs: 'roses' },
        water('ferns', { needs: 'wait' }),
      ],
    });
    const release = plants.hold();
    const { taskId } = await api.run('workflows/handover/runs', { url: leaving.url, body: { wait: false } });
    await eventually(() => expect(plants.measuring).toBe(1));
    await leaving.close();
    release();
    expect((await api.events(taskId)).at(-1)).toMatchObject({ run: { state: 'completed' } });
    expect([plants.watered, plants.mostMeasuring]).toEqual([['roses', 'ferns'], 1]);
  });

  it('has a log that grows in step with its length', async () => {
    async function logSize(length: number): Promise<number> {
      const steps = Array.from({ length }, (_, n) =>
        echo(`s${n}`, n ? `\${steps.s${n - 1}.data + 1}` : 1, { needs: n ? [`s${n - 1}`] : [] }),
      );
      const { taskId, answer } = await run({ steps });
      expect(answer).toBe(String(length));
      const [row] = await network.database.query<{ size: number }>('SELECT size FROM rookery.tasks WHERE id = $1', [
        taskId,
      ]);
      return row!.size;
    }
    expect(await logSize(40)).toBeLessThan(10 * (await logSize(4)));
  });

  it('checks its input against what is declared', async () => {
    const inputs = { bed: { type: 'number' }, litres: { type: 'number', default: 2 } };
    await save('typed', { inputs, steps: [echo('a', '${input.bed * input.litres}')] });
    expect(await start('typed', { bed: 3 })).toMatchObject({ answer: '6' });
    expect((await start('typed', {})).error).toEqual({ code: 'invalid_input', message: 'input.bed: is required' });
    expect((await start('typed', { bed: '3' })).error?.message).toBe('input.bed: expected number, but got string');
  });
});

describe('a saved workflow', () => {
  it('is a skill: it is routed to, asks for its input, and can be named over A2A', async () => {
    await save('harvest_forecast', {
      description: 'Forecasts the harvest yield of an orchard',
      examples: ['Forecast the harvest', 'What yield will the orchard give?'],
      steps: [echo('a', 'Expect ${input.trees * 20} kg')],
    });
    const asked = await eventually(async () => {
      const asked = await api.ask('Please forecast the orchard harvest', { url: replica });
      expect(asked).toMatchObject({ state: 'input-required', answer: expect.stringContaining('trees') });
      return asked;
    });
    expect(await api.ask({ taskId: asked.taskId, text: '３' })).toMatchObject({
      answer: 'Expect 60 kg',
      steps: [{ id: 'a' }],
    });
    expect(await network.send('orchestrator', { trees: 1 }, { skill: 'harvest_forecast' })).toMatchObject({
      statusText: 'Expect 20 kg',
    });

    const both = await api.ask({ text: 'Forecast the harvest, and measure the soil humidity', data: { trees: 2 } });
    expect([both.answer, both.steps.map(({ id }) => id)]).toEqual([
      'Expect 40 kg\n\nThe humidity is 40%',
      ['step1.a', 'step2'],
    ]);
  });

  it('is not routed to by someone who may not use its steps', async () => {
    await save('evening_chores', { description: 'Does the evening chores', steps: [water('roses')] });
    const route = (token?: string) => network.json('/api/v1/route', { token, body: { text: 'Do the evening chores' } });
    expect(await route()).toMatchObject({ selected: [{ agent: 'orchestrator', skill: 'evening_chores' }] });
    expect(JSON.stringify(await route(await network.token({ sub: 'visitor' })))).not.toContain('"evening_chores"');
  });

  it('gets a new version for each change, on whichever replica', async () => {
    const saying = (text: string) => ({ steps: [echo('a', text)] });
    const saved = await Promise.all(
      ['a', 'b', 'c'].map((text, at) => save('versions', saying(text), at ? { url: replica } : {})),
    );
    expect(saved.map(({ version }) => version).toSorted((a, b) => a - b)).toEqual([1, 2, 3]);
    expect([(await save('versions', saying('d'))).version, (await save('versions', saying('d'))).version]).toEqual([
      4, 4,
    ]);
    expect(await start('versions', {}, { url: replica })).toMatchObject({ answer: 'd', workflow: { version: 4 } });
    expect(await network.json('/api/v1/workflows/versions/versions?limit=2&cursor=4')).toMatchObject({
      items: [{ version: 3 }, { version: 2 }],
      nextCursor: '2',
    });
    expect(await network.json(`/api/v1/workflows/versions/versions/${saved[0]?.version}`)).toMatchObject({
      definition: saying('a'),
    });
    const sql = `SELECT FROM rookery.audit_logs WHERE action = 'workflow.saved' AND detail LIKE '%"versions"%'`;
    expect(await network.database.query(sql)).toHaveLength(4);
  });

  it("is one tenant's, and only its admins may change it", async () => {
    const token = await network.token({ sub: 'boss', tenant: 'acme', scope: 'a2a admin' });
    await save('private', { steps: [echo('a', 'x')] }, { token });
    const names = async (token?: string) =>
      (await network.json<Page<{ name: string }>>('/api/v1/workflows', { token })).items.map(({ name }) => name);
    expect(await names(token)).toEqual(['create_content', 'private']);
    expect(await names()).not.toContain('private');
    expect(await api.problem('workflows/private/runs', { body: {} })).toMatchObject({ status: 404 });
    expect(await api.ask({ text: 'x', skill: 'private' })).toMatchObject({ state: 'rejected' });
    const user = await network.token({ sub: 'ann', tenant: 'acme' });
    for (const method of ['PUT', 'DELETE'])
      expect(await api.problem('workflows/private', { method, token: user })).toMatchObject({ status: 403 });
  });

  it('may stand in for a shipped one, which cannot be deleted', async () => {
    const path = '/api/v1/workflows/create_content';
    expect((await save('create_content', { steps: [echo('a', 'x')] })).version).toBe(1);
    expect((await network.fetch(path, { method: 'DELETE' })).status).toBe(204);
    expect(await network.json(path)).toMatchObject({ version: 0 });
    expect((await network.fetch(path, { method: 'DELETE' })).status).toBe(409);
  });

  it('is taken as a file of any media type, and a mistake is given its line', async () => {
    const yaml = 'steps:\r\n  - id: a\r\n    skill: probe\r\n    input: 你好\r\n';
    const saved = await api.send(
      'PUT',
      'workflows/file',
      Buffer.from(`\uFEFF${yaml}`, 'utf16le'),
      'application/x-www-form-urlencoded',
    );
    expect(saved.status).toBe(200);
    expect(await start('file')).toMatchObject({ answer: '你好' });
    expect(
      await problemIn(await api.send('PUT', 'workflows/file', `${yaml}    needs: [b]`, 'application/yaml')),
    ).toMatchObject({
      status: 400,
      errors: [{ path: 'steps[0].needs[0]', line: 5, message: 'there is no step "b"' }],
    });
  });
});
