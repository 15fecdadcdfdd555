import { EventEmitter, once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Run, UploadedFile } from '#api';
import type { Environment } from '#config';
import { eventually, type TestNetwork } from '#testing';
import probe from '../../apps/agents/probe/src/main.js';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { distant } from '../distant-database.js';
import { HttpConnection, TURNED_AWAY } from '../load/http-connection.js';
import { ensure } from '../probes.js';
import { bodiesOf, cardOf, messageOf, MiB, standIn, Tenant, times } from './tenant.js';

/** One capacity, with what tenant B does beside tenant A's flood of it. */
export interface Contest {
  /** One request of B's, which rejects unless it is served. */
  request(): Promise<unknown>;
  /** Resolves once A is flooding, which it does until the process is stopped. */
  flood(): Promise<unknown>;
  /** The part of the capacity that A has. */
  shareOfA?(): Promise<number>;
  close(): Promise<unknown>;
}

async function stage(network: TestNetwork, app: typeof probe, env: Environment) {
  const replica = await network.spawnReplica(app, env);
  const [a, b] = await Promise.all(['a', 'b'].map((name) => Tenant.at(network, replica.url, name)));
  const shareOf = (capacity: string) => async () => {
    const metrics = await (await fetch(`http://127.0.0.1:${Number(replica.env.PORT) + 2}/metrics`)).text();
    const read = (name: string) =>
      Number(new RegExp(`^rookery_${name}{capacity="${capacity}"} (.*)`, 'm').exec(metrics)![1]);
    return read('capacity_used') / read('capacity');
  };
  return { a: a!, b: b!, shareOf, pid: replica.pid, close: () => replica.stop('SIGKILL') };
}

/** Repeats the work on so many connections until it fails, as it does when the process stops. */
function keepUp(connections: number, work: () => Promise<unknown>): void {
  times(connections, async () => {
    for (;;) await work();
  }).catch(() => {});
}

/** The part of one second for which a process's main thread runs. Linux only. */
async function shareOfCore(pid?: number): Promise<number> {
  const ranMs = async () => Number.parseInt(await readFile(`/proc/${pid}/schedstat`, 'utf8')) / 1e6;
  const [before, start] = [await ranMs(), performance.now()];
  await sleep(1000);
  return ((await ranMs()) - before) / (performance.now() - start);
}

function unlessTurnedAway(error: unknown): void {
  if (error !== TURNED_AWAY) throw error;
}

const SEND = '/agents/probe/message:send';
const served = async (attempt: Promise<boolean>) => ensure(await attempt, 'B was refused');

export const CONTESTS: Record<string, (network: TestNetwork) => Promise<Contest>> = {
  async memory(network) {
    const { a, b, shareOf, close } = await stage(network, probe, { MEMORY_LIMIT: '256MiB' });
    const parts = [{ data: { script: { sleepMs: 60_000 } } }, { text: 'x'.repeat(MiB / 4) }];
    const body = bodiesOf(parts, { returnImmediately: true });
    const send = () => a.attempt(SEND, body());
    return {
      request: () => served(b.attempt(SEND, { message: messageOf({ text: 'Hello' }) })),
      async flood() {
        while (await send());
        keepUp(4, () => send().then(() => sleep(20)));
      },
      shareOfA: shareOf('memory_bytes'),
      async close() {
        await close();
        await network.database.query('DELETE FROM rookery.tasks');
      },
    };
  },

  async streams(network) {
    const { a, b, shareOf, close } = await stage(network, probe, { MAX_STREAMS: '200' });
    const { taskId } = await network.send('probe', { script: { ask: 'Ready?' } }, a.options);
    const limit = pLimit(16);
    const subscribe = async () =>
      (await a.open(`/agents/probe/tasks/${taskId}:subscribe`)).resume().on('error', () => {});
    return {
      request: () => served(b.attempt('/agents/probe/message:stream', { message: messageOf({ text: 'Hello' }) })),
      flood: () => times(2000, () => limit(subscribe)),
      shareOfA: shareOf('streams'),
      close,
    };
  },

  async 'file transfers'(network) {
    const { a, b, shareOf, close } = await stage(network, orchestrator, {});
    const upload = async (tenant: Tenant, bytes: number) => {
      const response = await tenant.open('/api/v1/files', [Buffer.alloc(bytes)]);
      ensure(response.statusCode === 201, `An upload got ${response.statusCode}`);
      return new URL(((await json(response)) as UploadedFile).url).pathname;
    };
    const ofA = await upload(a, 32 * MiB);
    return {
      request: async () => served(b.attempt(await upload(b, 100_000))),
      async flood() {
        keepUp(640, async () => (await a.attempt(ofA)) || sleep(1000 + Math.random() * 1000));
        await eventually(() => a.refusalsMs.length >= 500);
      },
      shareOfA: shareOf('file_transfers'),
      close,
    };
  },

  async webhooks(network) {
    const arrivals = new EventEmitter();
    const receiver = await standIn((request, response) => {
      if (request.url === '/hangs') return;
      arrivals.emit(request.url!);
      response.end();
    });
    const { a, b, shareOf, close } = await stage(network, probe, { PUSH_ALLOW_HOSTS: receiver.host });
    const send = (tenant: Tenant, path: string) =>
      tenant.attempt(SEND, {
        message: messageOf({ text: 'Hello' }),
        configuration: { taskPushNotificationConfig: { url: receiver.url + path } },
      });
    const limit = pLimit(16);
    let sent = 0;
    return {
      request: () => Promise.all([once(arrivals, `/${++sent}`), served(send(b, `/${sent}`))]),
      flood: () => times(640, () => limit(send, a, '/hangs')),
      shareOfA: shareOf('webhooks'),
      close: () => close().then(receiver.close),
    };
  },

  async reads(network) {
    const { a, b, shareOf, close } = await stage(network, probe, {
      DATABASE_POOL_SIZE: '4',
      DATABASE_URL: await distant(network.databaseUrl),
    });
    const [ofA, ofB] = await Promise.all([a, b].map(({ options }) => network.send('probe', 'Hello', options)));
    return {
      request: () =>
        Promise.all([served(b.attempt(`/agents/probe/tasks/${ofB!.taskId}`)), served(b.attempt('/health/ready'))]),
      // `fetch` would saturate this process, which also times B and carries the database's traffic.
      async flood() {
        const headers = { authorization: `Bearer ${a.options.token}`, 'a2a-version': '1.0' };
        const read = { jsonrpc: '2.0', id: 1, method: 'GetTask', params: { id: ofA!.taskId } };
        const connections = await times(400, () => HttpConnection.open(a.options.url));
        for (const connection of connections)
          keepUp(1, () => connection.post('/agents/probe', headers, read).catch(unlessTurnedAway));
      },
      shareOfA: shareOf('reads'),
      close,
    };
  },

  async 'health checks'(network) {
    let hangs = false;
    const checks = new EventEmitter();
    const agents = await standIn((request, response) => {
      const name = request.url!.split('/')[1]!;
      if (hangs && name !== 'healthy') return;
      checks.emit(name);
      response.setHeader('content-type', 'application/json').end(cardOf(name, `${agents.url}/${name}`));
    });
    const { a, b, shareOf, close } = await stage(network, orchestrator, {
      PUSH_ALLOW_HOSTS: agents.host,
      HEALTH_CHECK_INTERVAL: '200ms',
    });
    await b.api('agents', { url: `${agents.url}/healthy` });
    await a.api('agents', { url: `${agents.url}/hanging` });
    return {
      request: () => once(checks, 'healthy'),
      async flood() {
        hangs = true;
        // Registering them one by one would take longer than the measurement.
        await network.database.query(
          `INSERT INTO rookery.agent_instances
           SELECT (jsonb_populate_record(i, jsonb_build_object('card_url', card_url || '?' || n))).*
           FROM rookery.agent_instances i, generate_series(1, 2000) n WHERE agent = 'hanging'`,
        );
      },
      shareOfA: shareOf('health_checks'),
      async close() {
        await close();
        agents.close();
        await network.database.query('DELETE FROM rookery.agent_instances');
      },
    };
  },

  async "the orchestrator's CPU"(network) {
    const { a, b, pid, close } = await stage(network, orchestrator, {});
    const skipped = (when: string) => ({ steps: [{ id: 'none', skill: 'none', when }] });
    await b.api('workflows/cheap', skipped('${1 > 2}'), 'PUT');
    await a.api('workflows/inner', skipped('${input.list.exists(x, input.list.exists(y, x + y < 0))}'), 'PUT');
    const each = { id: 'each', skill: 'inner', forEach: '${input.rows}', input: { list: '${input.list}' } };
    await a.api('workflows/costly', { steps: [each] }, 'PUT');
    const [rows, list] = [3000, 400].map((length) => Array.from({ length }, (_, n) => n));
    return {
      request: async () =>
        ensure((await b.api<Run>('workflows/cheap/runs', {})).state === 'completed', "B's run failed"),
      flood: () => a.api('workflows/costly/runs', { input: { rows, list }, wait: false }),
      shareOfA: () => shareOfCore(pid),
      close,
    };
  },
};
