import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Environment } from '#config';
import echo from '../../apps/agents/echo/src/main.js';
import { jsonRpc } from '../load/callers.js';
import { type Load, runRound } from '../load/round.js';
import { alternate, type Scenario } from '../scenario.js';

export default {
  title: 'The cost of tracing: blocking echo, 64 connections',
  async run(lab) {
    let batches = 0;
    const store = createServer((request, response) => {
      batches++;
      request.resume().on('end', () => response.end());
    });
    await once(store.listen(0, '127.0.0.1'), 'listening');
    const sampling = (share: number) => ({
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(store.address() as AddressInfo).port}`,
      OTEL_TRACES_SAMPLER: 'parentbased_traceidratio',
      OTEL_TRACES_SAMPLER_ARG: String(share),
    });

    const tokens = await lab.tokens();
    const stops: (() => Promise<unknown>)[] = [];
    const loadOn = async (env: Environment): Promise<Load> => {
      const replica = await lab.network.spawnReplica(echo, env);
      stops.push(() => replica.stop());
      const server = { ...lab.rookery, urlOf: async () => replica.url };
      return { server, binding: jsonRpc, connections: 64, tokens };
    };
    try {
      const loads = { off: await loadOn({}), '10%': await loadOn(sampling(0.1)), all: await loadOn(sampling(1)) };
      const rows = await alternate(lab, runRound, loads);
      await Promise.all(stops.map((stop) => stop()));
      if (batches === 0) throw new Error('No span was exported.');
      const value = 1 - rows['10%'].tasksPerSecond / rows.off.tasksPerSecond;
      return { rows, targets: [{ name: 'share of tasks/s lost when 10% are traced', value, atMost: 0.15 }] };
    } finally {
      store.close().closeAllConnections();
    }
  },
} satisfies Scenario;
