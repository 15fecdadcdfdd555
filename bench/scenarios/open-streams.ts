import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { text } from 'node:stream/consumers';
import pLimit from 'p-limit';
import probe from '../../apps/agents/probe/src/main.js';
import { ensure, residentMiB, timed } from '../probes.js';
import type { Scenario } from '../scenario.js';

export default {
  title: '10,000 open streams on one replica, each of a task of its own',
  async run({ network, effort }) {
    const replica = await network.spawnReplica(probe);
    const { url } = replica;
    const token = await network.token({ sub: randomUUID() });
    const idle = await residentMiB(replica);

    const subscribe = async () => {
      const { taskId } = await network.send('probe', { script: { ask: 'Ready?' } }, { url, token });
      const headers = { authorization: `Bearer ${token}`, 'a2a-version': '1.0' };
      const opening = request(`${url}/agents/probe/tasks/${taskId}:subscribe`, { headers, agent: false }).end();
      const [response] = (await once(opening, 'response')) as [IncomingMessage];
      return { taskId, events: text(response) };
    };
    const limit = pLimit(64);
    const streams = await Promise.all(Array.from({ length: effort.smoke ? 100 : 10_000 }, () => limit(subscribe)));
    const loaded = await residentMiB(replica);

    const finish = async ({ taskId, events }: (typeof streams)[number]): Promise<void> => {
      await network.send('probe', 'Yes', { url, token, taskId });
      ensure((await events).includes('TASK_STATE_COMPLETED'), 'A stream missed its last event');
    };
    const finishAllMs = await timed(() => Promise.all(streams.map((stream) => limit(finish, stream))));
    await replica.stop();
    return {
      rows: { idle: { residentMiB: idle }, [`${streams.length} streams`]: { residentMiB: loaded, finishAllMs } },
      targets: [
        { name: 'MiB when idle', value: idle, atMost: 170 },
        { name: 'MiB with the streams open', value: loaded, atMost: 512 },
      ],
    };
  },
} satisfies Scenario;
