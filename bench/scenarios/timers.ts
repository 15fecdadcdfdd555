import { eventually } from '#testing';
import type { Lab } from '../lab.js';
import { percentile } from '../load/round.js';
import { ParkedTasks } from '../parked-tasks.js';
import { ensure } from '../probes.js';
import type { Scenario } from '../scenario.js';

const PATIENCE = { timeoutMs: 300_000, everyMs: 250 };

async function wake({ network: { database }, effort }: Lab, parked: ParkedTasks, count: number, apartMs: number) {
  const from = new Date(Date.now() + (effort.smoke ? 300 : 3000));
  await parked.add(count, from, apartMs);
  const pending = `SELECT FROM rookery.tasks WHERE wake_at < now() + interval '1 day' OR lease_until IS NOT NULL LIMIT 1`;
  await eventually(async () => (await database.query(pending)).length === 0, PATIENCE);
  const rows = await database.query<{ lateMs: number; endedAt: Date }>(
    `SELECT (body::json #>> '{artifact,parts,0,data}')::float AS "lateMs", updated_at AS "endedAt"
     FROM rookery.tasks t JOIN rookery.artifacts ON task_id = t.id WHERE state = 'completed' AND updated_at >= $1`,
    [from],
  );
  const delays = rows.map(({ lateMs }) => lateMs);
  ensure(rows.length === count && delays.every((lateMs) => lateMs >= 0), 'A timer was lost, or early');
  const lastMs = Math.max(...rows.map(({ endedAt }) => endedAt.getTime())) - from.getTime();
  return { medianMs: percentile(delays, 0.5), p99Ms: percentile(delays, 0.99), seconds: lastMs / 1000 };
}

/** Each post waits until the task has parked, so that each is a waking and a replay. */
async function callBack({ network }: Lab, url: string, times: number) {
  const startedAt = performance.now();
  const { taskId } = await network.send('sleeper', String(times), {
    url,
    skill: 'take_callbacks',
    returnImmediately: true,
  });
  const latestWait = `
    SELECT body::json AS wait FROM rookery.tasks t JOIN rookery.task_events e ON task_id = t.id AND e.seq > t.seq - 5
    WHERE t.id = $1 AND wake_at IS NOT NULL AND type = 'wait' ORDER BY e.seq DESC LIMIT 1`;
  for (let round = 0; round < times; round++) {
    const token = await eventually(
      async () => {
        const [row] = await network.database.query<{ wait: { key: string; token: string } }>(latestWait, [taskId]);
        return row?.wait.key === `post-${round}` && row.wait.token;
      },
      { everyMs: 3 },
    );
    const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: String(Date.now()) };
    await (await fetch(`${url}/agents/sleeper/callbacks/${String(token)}`, post)).text();
  }
  const result = async () =>
    ((await network.getTask('sleeper', taskId!, { url })).data as number[] | undefined) ?? false;
  const delays = (await eventually(result)) as number[];
  return {
    medianMs: percentile(delays, 0.5),
    p99Ms: percentile(delays, 0.99),
    seconds: (performance.now() - startedAt) / 1000,
  };
}

export default {
  title: 'How late parked tasks wake: by timers 10 ms apart, by timers due together, and by callbacks to one task',
  async run(lab) {
    const parked = await ParkedTasks.start(lab);
    const scale = lab.effort.smoke ? 0.02 : 1;
    const apart = await wake(lab, parked, 500 * scale, 10);
    const together = await wake(lab, parked, 10_000 * scale, 0);
    const few = await callBack(lab, parked.app.url, 100 * scale);
    const many = await callBack(lab, parked.app.url, 1000 * scale);
    return {
      rows: {
        '500 timers apart': apart,
        '10,000 timers together': together,
        '100 callbacks': few,
        '1,000 callbacks': many,
      },
      targets: [
        { name: 'milliseconds that a timer is late, p99', value: apart.p99Ms, atMost: 1000 },
        { name: 'seconds until 10,000 have run', value: together.seconds, atMost: 15 },
        { name: 'milliseconds from a callback until its task goes on, median', value: few.medianMs, atMost: 50 },
        { name: 'time for ten times the wakings', value: many.seconds / few.seconds, atMost: 15 },
      ],
    };
  },
} satisfies Scenario;
