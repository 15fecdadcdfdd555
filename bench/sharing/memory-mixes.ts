import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { SendMessageRequest } from '@a2a-js/sdk';
import { A2AService } from '@a2a-js/sdk/server/grpc';
import type { Run } from '#api';
import { eventually } from '#testing';
import { GrpcConnection } from '../load/grpc-connection.js';
import { ensure } from '../probes.js';
import { listOf, type Order } from './wordy-agent.js';
import { bodiesOf, messageOf, MiB, type Tenant, times } from './tenant.js';

export interface Mix {
  app: 'probe' | 'orchestrator';
  /** Gives, for each request, whether it was served. */
  run(tenant: Tenant): Promise<boolean[]>;
}

const SEND = '/agents/probe/message:send';
const large = { text: 'x'.repeat(15 * MiB) };
const script = (steps: object) => ({ data: { script: steps } });
const listing = (order: Order) => () => ({ data: JSON.parse(listOf(order)) as unknown });
const wideObject = (keys = 1_000_000) => ({
  data: Object.fromEntries(Array.from({ length: keys }, (_, nth) => [`k${nth.toString(36)}`, 0])),
});
const later = { returnImmediately: true };

async function storedTask({ network, options }: Tenant, chunks: number, chunkBytes: number): Promise<string> {
  const { taskId } = await network.send('probe', { script: { chunks, chunkBytes } }, { ...options, ...later });
  await settled(network);
  return `/agents/probe/tasks/${taskId}`;
}

export async function settled({ database }: Tenant['network']): Promise<void> {
  const unfinished = `SELECT FROM rookery.tasks WHERE state IN ('submitted', 'working') LIMIT 1`;
  await eventually(async () => (await database.query(unfinished)).length === 0, { timeoutMs: 180_000, everyMs: 200 });
}

/** 16 at once, and then 32 that come 25 ms apart, and so meet a process that is at work on earlier ones. */
function burst(attempt: () => Promise<boolean>): Promise<boolean[]> {
  return times(48, (nth) => sleep(Math.max(nth - 15, 0) * 25).then(attempt));
}

function sending(makePart: () => object): Mix {
  return {
    app: 'probe',
    run(tenant) {
      const body = bodiesOf([makePart()]);
      return burst(() => tenant.attempt(SEND, body()));
    },
  };
}

function sendingOverGrpc(makePart: () => object): Mix {
  return {
    app: 'probe',
    run({ options: { url, token }, refusalsMs }) {
      const { path, requestSerialize } = A2AService.sendMessage;
      const { hostname, port } = new URL(url);
      const message = messageOf(makePart());
      const bytes = requestSerialize(SendMessageRequest.fromJSON({ message }));
      const idAt = bytes.indexOf(message.messageId);
      return burst(async () => {
        const head = Buffer.concat([bytes.subarray(0, idAt), Buffer.from(randomUUID())]);
        const start = performance.now();
        const connection = new GrpcConnection(`http://${hostname}:${Number(port) + 1}`);
        return connection
          .call(path, { authorization: `Bearer ${token}` }, head, bytes.subarray(head.length))
          .then(
            () => true,
            (error: Error) => {
              ensure(error.message.includes('"grpc-status":"14"'), error.message);
              refusalsMs.push(performance.now() - start);
              return false;
            },
          )
          .finally(() => connection.close());
      });
    },
  };
}

function askingForeign(count: number, data: Order, agent = 'wordy'): Mix {
  return {
    app: 'orchestrator',
    run: (tenant) =>
      times(count, async () => (await tenant.api<Run>('ask', { data, skill: `${agent}/work` })).state === 'completed'),
  };
}

export const MIXES: Record<string, Mix> = {
  'requests of 15 MiB of text': sending(() => large),
  'requests of 15 MiB of base64': sending(() => ({ raw: Buffer.alloc(11 * MiB, 'file').toString('base64') })),
  'requests of 15 MiB over gRPC': sendingOverGrpc(() => large),
  'requests of 900,000 objects': sending(listing({ objects: 900_000 })),
  'requests of one object with 1,000,000 keys': sending(wideObject),
  'requests of 400,000 objects, each with a key of its own': sending(listing({ objects: 400_000, key: 'k#' })),
  'requests of 300,000 times {"34":0}': sending(listing({ objects: 300_000, key: '34' })),
  'gRPC requests of one object with 700,000 keys': sendingOverGrpc(() => wideObject(700_000)),
  'gRPC requests of 300,000 times {"1000":0}': sendingOverGrpc(listing({ objects: 300_000, key: '1000' })),
  '50 tasks of 15 MiB to a slow skill': {
    app: 'probe',
    async run(tenant) {
      const body = bodiesOf([script({ sleepMs: 3_600_000 }), large], later);
      const served = [];
      while (served.length < 50) served.push(await tenant.attempt(SEND, body()));
      const running = `SELECT id FROM rookery.tasks WHERE state = 'working'`;
      for (const { id } of await tenant.network.database.query<{ id: string }>(running))
        ensure(await tenant.attempt(`/agents/probe/tasks/${id}:cancel`, {}), 'A cancel was refused');
      return served;
    },
  },
  '4 GetTask of a 200 MiB task': {
    app: 'probe',
    async run(tenant) {
      const task = await storedTask(tenant, 20, 10 * MiB);
      return times(4, () => tenant.attempt(task));
    },
  },
  '60 clients that never read 15 MiB': {
    app: 'probe',
    async run(tenant) {
      const task = await storedTask(tenant, 1, 15 * MiB);
      const unread = [];
      while (unread.length < 60) unread.push(await tenant.open(task));
      for (const response of unread) response.destroy();
      return unread.map(({ statusCode }) => statusCode === 200);
    },
  },
  '30 tasks that each stream 20 MiB': {
    app: 'probe',
    run: (tenant) =>
      times(30, () =>
        tenant.attempt(SEND, { message: messageOf(script({ chunks: 20, chunkBytes: MiB })), configuration: later }),
      ),
  },
  'forEach over 2,000 into a nested workflow': {
    app: 'orchestrator',
    async run(tenant) {
      await tenant.api(
        'workflows/inner',
        { steps: [{ id: 'none', skill: 'none', when: '${size(input.list) == 0}' }] },
        'PUT',
      );
      const each = { id: 'each', skill: 'inner', forEach: '${input.rows}', input: { list: '${input.list}' } };
      await tenant.api('workflows/outer', { steps: [each] }, 'PUT');
      const [rows, list] = [2000, 5000].map((length) => Array.from({ length }, (_, id) => ({ id })));
      const { state } = await tenant.api<Run>('workflows/outer/runs', { input: { rows, list } });
      return [state === 'completed'];
    },
  },
  '8 foreign answers of 45 MB of [{},…]': askingForeign(8, { objects: 15_000_000 }),
  '8 foreign answers of 500,000 objects': askingForeign(8, { objects: 500_000 }),
  '4 foreign streams of 150 chunks of 100,000 objects': askingForeign(4, { objects: 100_000, chunks: 150 }),
  '4 foreign streams of 150 such messages': askingForeign(4, { objects: 100_000, messages: 150 }),
  '8 foreign gRPC answers of 1,000,000 objects': askingForeign(8, { objects: 1_000_000 }, 'wordy-grpc'),
  '8 foreign gRPC answers of 500,000 objects': askingForeign(8, { objects: 500_000 }, 'wordy-grpc'),
  '8 foreign answers of 150,000 times {"34":0}': askingForeign(8, { objects: 150_000, key: '34' }),
  '8 foreign gRPC answers of 100,000 times {"1000":0}': askingForeign(
    8,
    { objects: 100_000, key: '1000' },
    'wordy-grpc',
  ),
  '8 foreign answers of 150,000 times {"1000":0}': askingForeign(8, { objects: 150_000, key: '1000' }),
  'an expression that makes 100,000 times {"1000":0}': {
    app: 'orchestrator',
    async run(tenant) {
      const output = "${input.rows.map(row, {'1000': row})}";
      await tenant.api('workflows/keyed', { steps: [{ id: 'none', skill: 'none', when: '${false}' }], output }, 'PUT');
      const { state } = await tenant.api<Run>('workflows/keyed/runs', { input: { rows: Array(100_000).fill(0) } });
      return [state === 'completed'];
    },
  },
  '4 foreign gRPC streams of 150 chunks': askingForeign(4, { objects: 100_000, chunks: 150 }, 'wordy-grpc'),
  'forEach over 100 foreign answers of 100,000 objects': {
    app: 'orchestrator',
    async run(tenant) {
      const each = { id: 'each', skill: 'wordy/work', forEach: '${input.rows}', input: { objects: 100_000 } };
      await tenant.api('workflows/wide', { steps: [each], answer: 'Done' }, 'PUT');
      const { state } = await tenant.api<Run>('workflows/wide/runs', { input: { rows: Array(100).fill(0) } });
      return [state === 'completed'];
    },
  },
};
