import { FAR_OFF, ParkedTasks } from '../parked-tasks.js';
import { ensure, medianMs, residentMiB } from '../probes.js';
import type { Scenario } from '../scenario.js';

export default {
  title: 'A send, and the memory of its app, with no sleeping tasks and with 1,000,000',
  async run(lab) {
    const { network, effort } = lab;
    const parked = await ParkedTasks.start(lab);
    const send = () => network.send('sleeper', 'Hello', { url: parked.app.url, skill: 'echo' });
    const measure = async () => {
      await network.database.dataSource.query('VACUUM ANALYZE');
      await network.database.dataSource.query('CHECKPOINT');
      return { sendMs: await medianMs(effort.smoke ? 5 : 2000, send), residentMiB: await residentMiB(parked.app) };
    };

    await measure();
    const none = await measure();
    const batch = effort.smoke ? 50 : 50_000;
    const add = () => parked.add(batch, new Date(FAR_OFF), 1000);
    for (let pairs = 0; pairs < 10; pairs++) await Promise.all([add(), add()]);
    const many = await measure();
    const asleep = 'SELECT count(*)::integer FROM rookery.tasks WHERE wake_at IS NOT NULL';
    const [row] = await network.database.query<{ count: number }>(asleep);
    ensure(row!.count > 20 * batch, 'Not all of the tasks were asleep');
    return {
      rows: { none, [`${20 * batch} sleeping`]: many },
      targets: [
        { name: 'slowdown of a send', value: many.sendMs / none.sendMs, atMost: 1.2 },
        { name: "growth of the app's memory", value: many.residentMiB / none.residentMiB, atMost: 1.1 },
      ],
    };
  },
} satisfies Scenario;
