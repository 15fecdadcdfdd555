import { randomUUID } from 'node:crypto';
import { isAtRest, type Message, type Part, stateOf, type Task } from 'rookery';
import { type Client, Refusal } from './client.js';
import type { Sighting } from './jobs.js';

/** Sends a message, blocking or not, and waits until its task is at rest. */
export async function settle(client: Client, sighting: Sighting, message: Message, configuration = {}): Promise<void> {
  const request = {
    message,
    configuration: { ...configuration, returnImmediately: client.random.between(0, 1) === 0 },
  };
  const { id } = see(sighting, (await client.call<{ task: Task }>(sighting.agent, 'SendMessage', request)).task);
  await client.retrying(async () => {
    if (!isAtRest(sighting.seen!)) see(sighting, await client.call<Task>(sighting.agent, 'GetTask', { id }));
    if (!isAtRest(sighting.seen!)) throw new Error(`Still ${sighting.seen}`);
  });
}

export function see(sighting: Sighting, task: Task): Task {
  if ((sighting.taskId ??= task.id) !== task.id)
    throw new Refusal(`One message made the tasks ${sighting.taskId} and ${task.id}`);
  sighting.seen = stateOf(task.status.state);
  return task;
}

export function messageOf({ contextId }: Sighting, parts: Part[]): Message {
  return { messageId: randomUUID(), role: 'ROLE_USER', contextId, parts };
}

export function scripted(sighting: Sighting, script: object): Message {
  return messageOf(sighting, [{ data: { script } }]);
}
