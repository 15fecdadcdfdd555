import { Metrics } from 'rookery';
import { eventually, startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import probe from '../../apps/agents/probe/src/main.js';
import { script } from '../support/streams.js';
import { desk } from './desk-app.js';

let network: TestNetwork;
beforeAll(async () => {
  network = await startNetwork({ apps: [probe, desk], env: { LOG_LEVEL: 'silent', MAX_CONCURRENT_RUNS: '1' } });
});
afterAll(() => network.close());

const scrape = () => network.app('probe').nest.get(Metrics).scrape();
const overview = async (id?: string) => {
  const [row] = await network.database.query('SELECT * FROM rookery.task_overview WHERE id = $1', [id]);
  return row;
};

it('counts tasks that are running, queued and waiting, and how they end', async () => {
  await network.send('probe', script({ ask: 'Which?' }));
  const slow = () => network.send('probe', script({ sleepMs: 60_000 }), { returnImmediately: true });
  const tasks = [await slow(), await slow(), await slow()];
  expect((await scrape()).split('\n')).toEqual(
    expect.arrayContaining([
      'rookery_tasks_running{agent="probe"} 1',
      'rookery_tasks_queued{agent="probe"} 2',
      'rookery_tasks_waiting{agent="probe"} 1',
      'rookery_tasks_total{agent="probe",skill="probe",state="failed"} 0',
      'rookery_database_up 1',
    ]),
  );
  for (const { taskId } of tasks) await network.call('probe', 'CancelTask', { id: taskId });
  const labels = 'agent="probe",skill="probe",binding="jsonrpc",state="canceled"';
  expect(await scrape()).toContain(`rookery_task_duration_seconds_count{${labels}} 3\n`);
});

it("puts no caller's text in a label", async () => {
  await expect(network.send('probe', 'hello', { skill: 'invented' })).rejects.toThrow('no such skill');
  await network.fetch('/agents/invented', { body: {} });
  await network.fetch('/agents/probe/invented', { token: 'invented' });
  const text = await scrape();
  expect(text).toContain('rookery_refusals_total{binding="jsonrpc",status="400"} 1');
  expect(text).toContain('rookery_refusals_total{binding="rest",status="401"} 1');
  expect(text).not.toContain('invented');
});

it('shows dashboards the failing step and the error code, and not the request', async () => {
  const row = await overview((await network.send('desk', 'my card', { skill: 'stumble' })).taskId);
  expect(row).toMatchObject({ state: 'failed', failed_step: 'charge', error_code: 'internal' });
  expect(JSON.stringify(row)).not.toContain('my card');
  const rejected = await network.send('probe', script({ chunks: 'many' }));
  expect(await overview(rejected.taskId)).toMatchObject({ error_code: 'rejected' });
});

it("shows dashboards none of a failure's text, even one that PostgreSQL's JSON would refuse", async () => {
  const { taskId } = await network.send('probe', script({ fail: 'my card \0\0 \ud800 \\\0 \\u0000 😀' }));
  const row = await overview(taskId);
  expect(row).toMatchObject({ state: 'failed', error_code: expect.any(String) });
  expect(JSON.stringify(row)).not.toContain('my card');
});

it('logs a failed task as JSON with its ids, and nothing for one that succeeds', async () => {
  const replica = await network.spawnReplica(probe, { LOG_LEVEL: 'info', MAX_CONCURRENT_RUNS: '10' });
  const succeeded = await network.send('probe', 'hello', { url: replica.url });
  const { taskId } = await network.send('probe', script({ fail: 'a private matter' }), { url: replica.url });
  await eventually(() => replica.output.includes('A task failed'));
  const lines = replica.output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as unknown);
  const { trace_id: traceId } = (await overview(taskId)) as { trace_id: string };
  expect(lines).toContainEqual(
    expect.objectContaining({ level: 'warn', taskId, traceId, agent: 'probe', code: 'failed' }),
  );
  expect(replica.output).not.toMatch(new RegExp(`${succeeded.taskId}|a private matter`));
});
