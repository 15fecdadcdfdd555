import { SubscribeToTaskRequest, TaskState } from '@a2a-js/sdk';
import { Agent, defineApp, Skill } from 'rookery';
import { startNetwork } from 'rookery/testing';
import { afterAll, beforeAll, it } from 'vitest';
import { WaitRepository } from '#persistence';
import { collect, requestFor, sdkClient, WIRES } from './sdk-client.js';

@Agent({ name: 'waiter', description: 'Waits' })
class Waiter {
  @Skill({ id: 'wait', description: 'Sleeps, and waits for an approval', effects: 'none' })
  async wait(task) {
    await task.sleep('nap', '1s');
    return (await task.approval('manager', { text: 'Go?', scope: 'go' })).outcome;
  }
}

let network;
beforeAll(async () => void (network = await startNetwork({ apps: [defineApp({ agents: [Waiter] })] })));
afterAll(() => network.close());

const stateOf = ({ payload }) => payload.value.status?.state;

it.concurrent.for(WIRES)(
  'the official client follows a sleep and an approval over $binding $version',
  async (wire, { expect }) => {
    const app = network.app('waiter');
    const client = await sdkClient(`${app.url}/agents/waiter`, wire, await network.token());
    const sent = await collect(client.sendMessageStream(requestFor('wait')));
    expect(sent.map(stateOf).slice(-2)).toEqual([TaskState.TASK_STATE_WORKING, TaskState.TASK_STATE_AUTH_REQUIRED]);

    const { id } = sent[0].payload.value;
    const later = client.resubscribeTask(SubscribeToTaskRequest.fromJSON({ id }));
    expect(stateOf((await later.next()).value)).toBe(TaskState.TASK_STATE_AUTH_REQUIRED);
    const [approval] = await network.database.query('SELECT id FROM rookery.waits WHERE task_id = $1', [id]);
    await app.nest.get(WaitRepository).resolve(approval.id, '{"outcome":"approved"}');
    const rest = await collect(later);
    expect(stateOf(rest.at(-1))).toBe(TaskState.TASK_STATE_COMPLETED);
    expect(rest.at(-2).payload.value.artifact.parts[0].content.value).toBe('approved');
  },
);
