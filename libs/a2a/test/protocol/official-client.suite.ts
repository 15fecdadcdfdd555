import { randomUUID } from 'node:crypto';
import { ListTasksRequest, Task, TaskPushNotificationConfig, TaskState } from '@a2a-js/sdk';
import type { Client } from '@a2a-js/sdk/client';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startNetwork, type TestNetwork } from '#testing';
import { CITATIONS, mirror } from './mirror.js';
import { collect, requestFor, sdkClient, send, WIRES } from './sdk-client.js';

let network: TestNetwork;

beforeAll(async () => {
  network = await startNetwork({ apps: [mirror], env: { PUSH_ALLOW_PUBLIC: 'false' } });
});
afterAll(() => network.close());

const tenant = '';
const webhookOn = (taskId: string, id = 'first') =>
  TaskPushNotificationConfig.fromJSON({
    taskId,
    id,
    url: 'https://hooks.invalid/a2a',
    token: 'the-token',
    authentication: { scheme: 'Bearer', credentials: 'the-credentials' },
  });

/** Every operation that names a task. */
const ON_A_TASK: Record<string, (client: Client, id: string) => Promise<unknown>> = {
  get: (client, id) => client.getTask({ tenant, id }),
  cancel: (client, id) => client.cancelTask({ tenant, id, metadata: undefined }),
  subscribe: (client, id) => client.resubscribeTask({ tenant, id }).next(),
  continue: (client, taskId) => send(client, 'ask', { taskId }),
  'continue as a stream': (client, taskId) => client.sendMessageStream(requestFor('ask', { taskId })).next(),
  'add a webhook': (client, id) => client.createTaskPushNotificationConfig(webhookOn(id)),
  'read a webhook': (client, taskId) => client.getTaskPushNotificationConfig({ tenant, taskId, id: 'first' }),
  'list webhooks': (client, taskId) =>
    client.listTaskPushNotificationConfig({ tenant, taskId, pageSize: 0, pageToken: '' }),
  'delete a webhook': (client, taskId) => client.deleteTaskPushNotificationConfig({ tenant, taskId, id: 'first' }),
};

const refusalOf = (attempt: Promise<unknown>) =>
  attempt.then(
    () => 'accepted',
    (error: Error) => `${error.name}: ${error.message}`,
  );

describe.each(WIRES)('the official client over $binding $version', (wire) => {
  const connect = async (token?: string) => sdkClient(`${network.url}/agents/mirror`, wire, token);
  let client: Client;

  beforeAll(async () => {
    client = await connect(await network.token({ sub: 'u1' }));
  });

  it('speaks that version, and gets an answer', async () => {
    expect(client.protocolVersion).toBe(wire.version);
    const parts = [{ text: 'hi' }, { data: { n: [1, null] } }, { raw: 'AAEC', mediaType: 'image/png' }];
    expect(Task.toJSON(await send(client, 'reflect', { parts }))).toMatchObject({
      status: { state: 'TASK_STATE_COMPLETED' },
      artifacts: [{ parts }],
    });
  });

  it('streams a task from its first event to its last', async () => {
    const events = (await collect(client.sendMessageStream(requestFor('count')))).map(({ payload }) => payload);
    expect(events[0]?.$case).toBe('task');
    expect(events.filter((event) => event?.$case === 'artifactUpdate')).toHaveLength(38);
    expect(events.at(-1)?.value).toMatchObject({ status: { state: TaskState.TASK_STATE_COMPLETED } });
  });

  it('answers a question, and reads the history trimmed to its newest messages', async () => {
    const { id, status } = await send(client, 'ask');
    expect(status?.state).toBe(TaskState.TASK_STATE_INPUT_REQUIRED);
    await send(client, 'ask', { taskId: id, messageId: `answer-${id}` });

    const history = async (historyLength: number) => (await client.getTask({ tenant, id, historyLength })).history;
    expect(await history(1)).toMatchObject([{ messageId: `answer-${id}` }]);
    // 0.3's protobuf cannot tell 0 from unset.
    expect(await history(0)).toHaveLength(wire.binding === 'GRPC' && wire.version === '0.3' ? 3 : 0);
    expect(await history(100)).toHaveLength(3);
  });

  it('cancels a task, and its subscriber sees that', async () => {
    const { id } = await send(client, 'hold', {}, { returnImmediately: true });
    const events = client.resubscribeTask({ tenant, id });
    expect((await events.next()).value).toMatchObject({ payload: { $case: 'task' } });
    const canceled = { status: { state: TaskState.TASK_STATE_CANCELED } };
    expect(await client.cancelTask({ tenant, id, metadata: undefined })).toMatchObject(canceled);
    expect((await collect(events)).at(-1)?.payload?.value).toMatchObject(canceled);
  });

  it('manages webhooks, and never reads their secrets back', async () => {
    const { id: taskId } = await send(client, 'ask');
    const created = await client.createTaskPushNotificationConfig(webhookOn(taskId));
    await client.createTaskPushNotificationConfig(webhookOn(taskId, 'second'));
    expect(created).toMatchObject({ id: 'first', taskId, url: 'https://hooks.invalid/a2a' });
    expect(JSON.stringify(created)).not.toMatch(/the-token|the-credentials/);
    expect(await client.getTaskPushNotificationConfig({ tenant, taskId, id: 'first' })).toEqual(created);

    for (const _twice of [1, 2]) await client.deleteTaskPushNotificationConfig({ tenant, taskId, id: 'first' });
    const { configs } = await client.listTaskPushNotificationConfig({ tenant, taskId, pageSize: 0, pageToken: '' });
    expect(configs).toMatchObject([{ id: 'second' }]);
  });

  it('activates the extensions that the agent has, and ignores others', async () => {
    const serviceParameters = { 'A2A-Extensions': `urn:example:other, ${CITATIONS}` };
    const { id } = (await client.sendMessage(requestFor('extensions'), { serviceParameters })) as Task;
    const reply = await network.getTask('mirror', id, { token: await network.token({ sub: 'u1' }) });
    expect(reply.data).toEqual([CITATIONS]);
  });

  it('shows a hidden skill on the extended card only to a caller with its scope', async () => {
    const keeper = await connect(await network.token({ sub: 'u1', scope: 'a2a keeper' }));
    const skillsOf = async (reader: Client) => (await reader.getAgentCard()).skills.map(({ id }) => id);
    expect(await skillsOf(keeper)).toContain('secret');
    expect(await skillsOf(client)).toEqual(['reflect', 'ask', 'hold', 'count', 'extensions']);
  });

  it('is refused everything without a token', async () => {
    const stranger = await connect();
    const attempts = [
      send(stranger, 'reflect'),
      stranger.getAgentCard(),
      ...Object.values(ON_A_TASK).map((operation) => operation(stranger, randomUUID())),
    ];
    for (const refusal of await Promise.all(attempts.map(refusalOf))) expect(refusal).toMatch(/token/i);
  });

  it("gets the same answer for another user's live task as for an invented id", async () => {
    const { id } = await send(client, 'ask');
    await client.createTaskPushNotificationConfig(webhookOn(id));
    const other = await connect(await network.token({ sub: 'u2' }));
    for (const [name, operation] of Object.entries(ON_A_TASK)) {
      const refusal = await refusalOf(operation(other, id));
      expect(`${name}: ${refusal}`).toMatch(/Task not found/);
      expect(await refusalOf(operation(other, randomUUID()))).toBe(refusal);
      expect(await refusalOf(operation(other, 'not-a-uuid'))).toBe(refusal);
    }
    expect((await client.getTask({ tenant, id })).status?.state).toBe(TaskState.TASK_STATE_INPUT_REQUIRED);
  });
});

it.each(WIRES.filter(({ version }) => version === '1.0'))('lists only its own tasks over $binding', async (wire) => {
  const client = await sdkClient(`${network.url}/agents/mirror`, wire, await network.token({ sub: wire.binding }));
  const waiting = await send(client, 'ask');
  const done = await send(client, 'reflect');
  const list = (filter: object) => client.listTasks(ListTasksRequest.fromJSON(filter));

  const first = await list({ pageSize: 1, includeArtifacts: true, statusTimestampAfter: '2020-01-01T00:00:00Z' });
  expect(first).toMatchObject({ totalSize: 2, tasks: [{ id: done.id, artifacts: [{}] }] });
  expect(await list({ pageToken: first.nextPageToken })).toMatchObject({
    tasks: [{ id: waiting.id }],
    nextPageToken: '',
  });
  expect(await list({ status: 'TASK_STATE_INPUT_REQUIRED' })).toMatchObject({ tasks: [{ id: waiting.id }] });
});
