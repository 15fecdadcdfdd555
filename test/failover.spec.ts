import { eventually, type RequestOptions, type Run, startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import probe from '../apps/agents/probe/src/main.js';
import orchestrator from '../apps/orchestrator/src/main.js';
import { startForeignAgent, taskIn } from './support/foreign-agent.js';
import { script, times } from './support/streams.js';

const env = { LEASE: '1s', HEALTH_CHECK_INTERVAL: '500ms', CONNECT_TIMEOUT: '2s', LOG_LEVEL: 'silent' };

let network: TestNetwork;
beforeAll(async () => (network = await startNetwork({ apps: [orchestrator], env })));
afterAll(() => network.close());

const api = <Answer = Run>(path: string, options?: RequestOptions) => network.json<Answer>(`/api/v1/${path}`, options);
const isServed = (count: number) =>
  eventually(async () => {
    const { instances } = await api<{ instances: { health: string }[] }>('agents/probe');
    expect(instances.filter(({ health }) => health === 'healthy')).toHaveLength(count);
  });

describe('an agent that is lost under load', () => {
  /** Ten callers ask without a pause. The fault comes after 20 answers, and they go on for 30 more. */
  async function runsAround(fault: () => void) {
    const runs: Run[] = [];
    await times(10, async () => {
      while (runs.length < 50) {
        const run = await api('ask', { body: { skill: 'probe/probe', data: script({ chunks: 3, everyMs: 20 }) } });
        if (runs.push(run) === 20) fault();
      }
    });
    return runs;
  }
  const outcomesOf = (runs: Run[]) => new Set(runs.map(({ state, answer }) => `${state}: ${answer}`));

  it('fails no request while another instance lives, or else its fallback', async () => {
    const spawn = () => network.spawnReplica(probe);
    const [frozen, killed, last] = await Promise.all([spawn(), spawn(), spawn()]);
    await isServed(3);
    const whole = 'completed: 1,2,3,';
    expect(outcomesOf(await runsAround(() => frozen.signal('SIGSTOP')))).toEqual(new Set([whole]));
    expect(outcomesOf(await runsAround(() => killed.signal('SIGKILL')))).toEqual(new Set([whole]));
    await frozen.stop('SIGKILL');

    const task = taskIn('COMPLETED', { text: 'spare' });
    const spare = await startForeignAgent('spare', ({ event }) => event({ task }), { skill: 'probe' });
    onTestFinished(spare.close);
    await api('agents', { body: { url: spare.url, fallbackFor: 'probe' } });
    expect(outcomesOf(await runsAround(() => last.signal('SIGKILL')))).toEqual(new Set([whole, 'completed: spare']));
  });
});

describe('two orchestrators', () => {
  it('share workflows and runs, and one finishes what the other began, with no child made twice', async () => {
    const [{ url: probeUrl }, doomed] = await Promise.all([
      network.addReplica(probe),
      network.spawnReplica(orchestrator),
    ]);
    const { url } = doomed;
    const steps = [
      { id: 'count', skill: 'probe/probe', input: script({ chunks: 10, everyMs: 100 }) },
      { id: 'ask', needs: 'count', skill: 'probe/probe', input: script({ ask: 'Go on?' }) },
    ];
    await api('workflows/relay', { method: 'PUT', body: { steps, output: '${steps.count.text}${steps.ask.text}' } });
    const body = { input: {}, contextId: 'relay', wait: false };
    const started = await times(10, () => api('workflows/relay/runs', { url, body }));
    const children = async () =>
      (await network.call<{ tasks: unknown[] }>('probe', 'ListTasks', { contextId: 'relay' }, { url: probeUrl })).tasks;
    await eventually(async () => (await children()).length > 0);
    await doomed.stop('SIGKILL');

    for (const { taskId } of started) {
      await eventually(async () => expect((await api(`runs/${taskId}`)).state).toBe('input-required'));
      expect(await network.ask('yes', { taskId })).toMatchObject({
        state: 'completed',
        output: '1,2,3,4,5,6,7,8,9,10,yes',
      });
    }
    expect(await children()).toHaveLength(20);
  });
});
