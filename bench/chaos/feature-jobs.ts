import { hash } from 'node:crypto';
import type { Task } from 'rookery';
import type { Job } from './jobs.js';
import { messageOf, scripted, settle } from './messages.js';

export const BUDGET = { tokens: 1e12, per: 'month' };

/** Uploads a file, and has a skill store a copy of it. */
export const copy: Job = async (client, sighting) => {
  Object.assign(sighting, { agent: 'ledger', expected: { state: 'completed' } });
  const content = [sighting.contextId.repeat(client.random.between(1, 2000))];
  const headers = { 'content-type': 'application/octet-stream' };
  const { url } = await client.rest<{ url: string }>('/files', content, { headers });
  await settle(client, sighting, { ...messageOf(sighting, [{ url }]), metadata: { skill: 'copy_file' } });
  const { artifacts } = await client.call<Task>('ledger', 'GetTask', { id: sighting.taskId });
  const { pathname } = new URL(artifacts![0]!.parts[0]!.url!);
  sighting.file = { path: pathname, sha256: hash('sha256', JSON.stringify(content)) };
};

export const modelCalls: Job = async (client, sighting) => {
  const calls = client.random.between(1, 3);
  const effects = Array.from({ length: calls }, (_, n) => `opinion-${n}`);
  Object.assign(sighting, { agent: 'claims', expected: { state: 'completed', effects, modelCalls: calls } });
  await settle(client, sighting, { ...messageOf(sighting, [{ data: { calls } }]), metadata: { skill: 'assess' } });
};

export const webhook: Job = async (client, sighting) => {
  const chunks = client.random.between(1, 4);
  const parts = Array.from({ length: chunks }, (_, n) => ({ text: `${n + 1},` }));
  Object.assign(sighting, { hasWebhook: true, expected: { state: 'completed', parts } });
  const url = `http://${client.cluster.outside.receiverHost}/${sighting.contextId}`;
  const message = scripted(sighting, { chunks, everyMs: client.random.between(0, 100) });
  await settle(client, sighting, message, { taskPushNotificationConfig: { url } });
};

/** Asks in words for a skill with effects, and says yes or no. */
export const consent: Job = async (client, sighting) => {
  const agrees = client.random.between(0, 1) === 0;
  const expected = agrees ? { state: 'completed', effects: ['closing'] } : { state: 'rejected' };
  Object.assign(sighting, { agent: 'ledger', expected });
  await settle(client, sighting, messageOf(sighting, [{ text: 'Close the books' }]));
  await settle(client, sighting, {
    ...messageOf(sighting, [{ text: agrees ? 'yes' : 'no' }]),
    taskId: sighting.taskId,
  });
};
