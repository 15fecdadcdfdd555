import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAtRest, type Part, stateOf, type Task, type TaskState } from 'rookery';
import { claim } from './claims-jobs.js';
import { type Client, Refusal } from './client.js';
import type { AppName } from './cluster.js';
import { consent, copy, modelCalls, webhook } from './feature-jobs.js';
import { messageOf, scripted, see, settle } from './messages.js';
import { order, refund } from './shop-jobs.js';

/** What a client saw of one task, and what it has a right to find in the end. */
export interface Sighting {
  agent: AppName;
  /** Each job has a context of its own, in which its task and that task's children are found. */
  contextId: string;
  /** Set once the task is acknowledged. */
  taskId?: string;
  /** The last state that the client was shown. */
  seen?: TaskState;
  /** The parts that its streams gave, over all of their connections. */
  streamed?: Part[];
  /** `children` includes retries. Each of the `effects` has the business key `CONTEXT/EFFECT`. */
  expected: { state?: TaskState; parts?: Part[]; children?: number; effects?: string[]; modelCalls?: number };
  /** The decisions on its approval that were acknowledged. */
  decisions?: string[];
  /** The path of a file that its task stored, and the digest of what that must hold. */
  file?: { path: string; sha256: string };
  hasWebhook?: true;
  /** Why the client could not go on. */
  problem?: string;
}

export type Job = (client: Client, sighting: Sighting) => Promise<void>;

export const WORKFLOW = {
  description: 'A diamond of steps with effects',
  steps: [
    { id: 'top', skill: 'take_steps', input: { steps: 2, ms: 100 } },
    { id: 'left', needs: ['top'], skill: 'take_steps', input: { steps: '${steps.top.data.sum}', ms: 100 } },
    { id: 'right', needs: ['top'], skill: 'take_steps', input: { steps: 1, ms: 300 } },
    { id: 'bottom', needs: ['left', 'right'], skill: 'take_steps', input: { steps: 1, ms: 100 } },
  ],
  output: '${steps.left.data.sum + steps.right.data.sum + steps.bottom.data.sum}',
};

const echo: Job = async (client, sighting) => {
  const parts = [{ text: randomUUID() }];
  sighting.expected = { state: 'completed', parts };
  await settle(client, sighting, messageOf(sighting, parts));
};

const stepsOfUpTo =
  (mostMs: number): Job =>
  async (client, sighting) => {
    const count = client.random.between(1, 6);
    Object.assign(sighting, {
      agent: 'ledger',
      expected: { state: 'completed', parts: [{ data: { sum: (count * (count + 1)) / 2 } }] },
    });
    await settle(
      client,
      sighting,
      messageOf(sighting, [{ data: { steps: count, ms: client.random.between(0, mostMs) } }]),
    );
  };

const steps = stepsOfUpTo(300);

const turn: Job = async (client, sighting) => {
  Object.assign(sighting, { agent: 'ledger', expected: { state: 'completed', parts: [{ text: 'Used' }] } });
  const data = { account: client.random.pick(['cash', 'stock']), ms: client.random.between(50, 400) };
  await settle(client, sighting, { ...messageOf(sighting, [{ data }]), metadata: { skill: 'take_turn' } });
};

const question: Job = async (client, sighting) => {
  const parts = [{ text: randomUUID() }];
  sighting.expected = { state: 'completed', parts };
  await settle(client, sighting, scripted(sighting, { sleepMs: client.random.between(0, 300), ask: 'Which?' }));
  await settle(client, sighting, { ...messageOf(sighting, parts), taskId: sighting.taskId });
};

/** The cancellation races with the task's own end, and whichever wins must stand. */
const cancel: Job = async (client, sighting) => {
  const message = scripted(sighting, { sleepMs: client.random.between(0, 200) });
  const request = { message, configuration: { returnImmediately: true } };
  const { id } = see(sighting, (await client.call<{ task: Task }>('probe', 'SendMessage', request)).task);
  await sleep(client.random.between(0, 150));
  const outcome = await client.call<Task>('probe', 'CancelTask', { id }).catch((error: unknown) => {
    if (error instanceof Refusal) return client.call<Task>('probe', 'GetTask', { id });
    throw error;
  });
  see(sighting, outcome);
};

/** After a break it goes on from its last event, or by sending the message again and taking the snapshot. */
const stream: Job = async (client, sighting) => {
  const chunks = client.random.between(5, 40);
  const message = scripted(sighting, { chunks, everyMs: client.random.between(10, 100) });
  sighting.expected = { state: 'completed', parts: Array.from({ length: chunks }, (_, n) => ({ text: `${n + 1},` })) };
  const streamed: Part[] = (sighting.streamed = []);
  let last: string | undefined;

  await client.retrying(async () => {
    const resumes = last !== undefined && client.random.between(0, 1) === 0;
    const events = resumes
      ? client.stream('probe', 'SubscribeToTask', { id: sighting.taskId }, last)
      : client.stream('probe', 'SendStreamingMessage', { message });
    for await (const { id, event } of events) {
      last = id;
      if ('artifactUpdate' in event) streamed.push(...event.artifactUpdate.artifact.parts);
      else if ('statusUpdate' in event) sighting.seen = stateOf(event.statusUpdate.status.state);
      else if ('task' in event) {
        const snapshot = see(sighting, event.task).artifacts?.[0]?.parts ?? [];
        if (!resumes) streamed.push(...snapshot.slice(streamed.length));
      }
    }
    if (!sighting.seen || !isAtRest(sighting.seen)) throw new Error('The stream ended early');
  });
};

const workflow: Job = async (client, sighting) => {
  Object.assign(sighting, {
    agent: 'orchestrator',
    expected: { state: 'completed', parts: undefined, children: WORKFLOW.steps.length },
  });
  await settle(client, sighting, { ...messageOf(sighting, [{ data: {} }]), metadata: { skill: 'diamond' } });
};

/** They wait for nothing, so that a fault finds many commits in flight. */
export const QUICK_JOBS: Job[] = [echo, echo, echo, stepsOfUpTo(0)];

export const JOBS: Job[] = [
  echo,
  echo,
  echo,
  echo,
  steps,
  steps,
  turn,
  turn,
  question,
  cancel,
  stream,
  workflow,
  order,
  order,
  refund,
  claim,
  claim,
  copy,
  modelCalls,
  webhook,
  consent,
];
