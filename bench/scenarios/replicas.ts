import { randomUUID } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import type { App } from '#a2a';
import { builtAppEntry } from '#local';
import type { StreamResponse, Task } from '#protocol';
import { type AppProcess, eventually, serverSentEvents, startNetwork, type TestNetwork } from '#testing';
import { percentile } from '../load/round.js';
import type { Scenario } from '../scenario.js';

const FOR_GOOD = { script: { sleepMs: 600_000 } };

/** Two processes of the probe: `runner` runs the tasks, and callers watch and cancel them at `other`. */
class Pair {
  constructor(
    private readonly network: TestNetwork,
    private readonly runner: AppProcess,
    private readonly other: AppProcess,
  ) {}

  /** From the moment a status is made, before its commit, until a subscriber on the other replica has it. */
  async eventMs(): Promise<number> {
    const { status } = await this.watch({ script: { sleepMs: 200 } });
    const { state, timestamp = '' } = await status;
    if (state !== 'TASK_STATE_COMPLETED') throw new Error(`A task ended as ${state}.`);
    return Date.now() - Date.parse(timestamp);
  }

  /** From sending a cancel until the run has stopped, which a blocking send to its replica waits for. */
  async cancelMs(): Promise<number> {
    const contextId = randomUUID();
    const ended = this.network.send('probe', FOR_GOOD, { url: this.runner.url, contextId });
    const id = await eventually(async () => {
      const { tasks } = await this.callOther<{ tasks: Task[] }>('ListTasks', { contextId });
      return tasks[0]?.id ?? false;
    });
    const startedAt = performance.now();
    const [{ state }] = await Promise.all([ended, this.callOther('CancelTask', { id })]);
    if (state !== 'canceled') throw new Error(`A canceled task ended as ${state}.`);
    return performance.now() - startedAt;
  }

  /** For each task, from `kill -9` until the other replica has committed that it works on it. */
  async takeoverMs(tasks: number): Promise<number[]> {
    const watched = await Promise.all(Array.from({ length: tasks }, () => this.watch(FOR_GOOD)));
    const killedAt = performance.now();
    await this.runner.stop('SIGKILL');
    return Promise.all(
      watched.map(async ({ status }) => {
        const { state } = await status;
        if (state !== 'TASK_STATE_WORKING') throw new Error(`A task was taken over as ${state}.`);
        return performance.now() - killedAt;
      }),
    );
  }

  /** Starts a task and subscribes to it. `status` is the next that it takes. */
  private async watch(input: object): Promise<{ status: Promise<Task['status']> }> {
    const { taskId } = await this.network.send('probe', input, { url: this.runner.url, returnImmediately: true });
    const response = await this.network.fetch(`/agents/probe/tasks/${taskId}:subscribe`, {
      url: this.other.url,
      headers: { 'a2a-version': '1.0', 'last-event-id': '1' },
    });
    return { status: firstStatus(response) };
  }

  private callOther<Result>(method: string, params: object): Promise<Result> {
    return this.network.call('probe', method, params, { url: this.other.url });
  }
}

async function firstStatus(response: Response): Promise<Task['status']> {
  for await (const { data } of serverSentEvents(response)) {
    const event = JSON.parse(data) as StreamResponse;
    if ('statusUpdate' in event) return event.statusUpdate.status;
  }
  throw new Error(`A subscription answered ${response.status}, and gave no status.`);
}

async function sample(count: number, measure: () => Promise<number>): Promise<number[]> {
  const times: number[] = [];
  while (times.length < count) times.push(await measure());
  return times;
}

function figuresOf(times: number[]) {
  return { samples: times.length, medianMs: percentile(times, 0.5), slowestMs: Math.max(...times) };
}

export default {
  title: 'Events, cancels and takeover between two replica processes, with the default settings',
  async run({ effort: { smoke } }) {
    const samples = smoke ? 2 : 50;
    const { default: probe } = (await import(pathToFileURL(builtAppEntry('probe')).href)) as { default: App };
    // A database of its own, where no other scenario's replica can take the tasks.
    const network = await startNetwork({ apps: [], env: smoke ? { LEASE: '1s' } : {} });
    try {
      const pair = new Pair(network, await network.spawnReplica(probe), await network.spawnReplica(probe));
      const rows = {
        event: figuresOf(await sample(samples, () => pair.eventMs())),
        cancel: figuresOf(await sample(samples, () => pair.cancelMs())),
        takeover: figuresOf(await pair.takeoverMs(samples)),
      };
      const targets = [
        { name: 'median ms for an event', value: rows.event.medianMs, atMost: 100 },
        { name: 'median ms for a cancel', value: rows.cancel.medianMs, atMost: 100 },
        { name: 'seconds until the last task runs elsewhere', value: rows.takeover.slowestMs / 1000, atMost: 5 },
      ];
      return { rows, targets };
    } finally {
      await network.close();
    }
  },
} satisfies Scenario;
