import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, beforeEach, expect, it, vi } from 'vitest';
import { PushRepository } from '#persistence';
import { startNetwork, type TestNetwork } from '#testing';
import { listen } from '../../../../test/support/listen.js';
import type { StreamResponse, Task } from '../../../protocol/src/model.js';
import { PushScheduler } from '../../src/push/push-scheduler.js';
import { mirror } from './mirror.js';
import { messageFor } from './sdk-client.js';

class Receiver {
  requests: { headers: IncomingHttpHeaders; body: StreamResponse; status: number }[] = [];
  answer: (response: ServerResponse) => unknown = () => {};
  host = '';
  readonly server = createServer((request, response) => {
    void json(request).then((body) => {
      this.answer(response);
      this.requests.push({ headers: request.headers, body: body as StreamResponse, status: response.statusCode });
      response.end();
    });
  });

  async listen(): Promise<this> {
    this.host = (await listen(this.server)).host;
    return this;
  }

  get accepted() {
    return this.requests.filter(({ status }) => status === 200);
  }
}

const allowed = await new Receiver().listen();
const forbidden = await new Receiver().listen();
const url = `http://${allowed.host}/hook`;
const env = { PUSH_ALLOW_HOSTS: allowed.host, PUSH_ALLOW_PUBLIC: 'false', PUSH_BACKOFF: '20ms', MAX_PUSH_CONFIGS: '2' };

let network: TestNetwork;

beforeAll(async () => {
  network = await startNetwork({ apps: [mirror], env });
});
beforeEach(async () => {
  await network.database.query('DELETE FROM rookery.push_configs');
  allowed.requests = [];
  allowed.answer = () => {};
});
afterAll(async () => {
  await network.close();
  for (const { server } of [allowed, forbidden]) server.close();
});

const until = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

async function sendWith(webhook: object, skill = 'reflect', replica?: string): Promise<Task> {
  const request = { message: messageFor(skill), configuration: { taskPushNotificationConfig: webhook } };
  return (await network.call<{ task: Task }>('mirror', 'SendMessage', request, { url: replica })).task;
}

function failuresOf({ id }: Task): Promise<void> {
  const failing = 'SELECT FROM rookery.push_configs WHERE task_id = $1 AND failures >= 2';
  return until(async () => expect(await network.database.query(failing, [id])).toHaveLength(1)) as Promise<void>;
}

function label(event: StreamResponse): string | undefined {
  if ('artifactUpdate' in event) return event.artifactUpdate.artifact.parts[0]?.text;
  return 'statusUpdate' in event ? event.statusUpdate.status.state : Object.keys(event)[0];
}

it('delivers nothing to a host that is not allowed, named or redirected to', async () => {
  allowed.answer = (response) => response.writeHead(307, { location: `http://${forbidden.host}/hook` });
  await failuresOf(await sendWith({ url: `http://${forbidden.host}/hook` }));
  await failuresOf(await sendWith({ url }));
  expect(allowed.requests).not.toEqual([]);
  expect(forbidden.requests).toEqual([]);
});

it.each([
  [{ url: 'file:///hook' }, 'url'],
  [{ url: `http://user:password@${allowed.host}/` }, 'url'],
  [{ url, token: 'a\r\nx-injected: 1' }, 'token'],
  [{ url, authentication: { scheme: 'Bearer x', credentials: 'a' } }, 'authentication.scheme'],
])('refuses the webhook %j', async (webhook, field) => {
  await expect(sendWith(webhook)).rejects.toThrow(`configuration.taskPushNotificationConfig.${field}: `);
});

it('stores neither the URL nor the credentials in the clear', async () => {
  await sendWith({ url: `${url}/hush`, token: 'hush', authentication: { scheme: 'Bearer', credentials: 'hush' } });
  for (const table of ['push_configs', 'task_events', 'audit_logs']) {
    expect(await network.database.query(`SELECT FROM rookery.${table} t WHERE t::text LIKE '%hush%'`)).toEqual([]);
  }
});

it('sends a 0.3 client whole tasks in its own version', async () => {
  const message = { messageId: 'old', role: 'user', parts: [{ kind: 'text', text: 'hi' }] };
  const params = { message, configuration: { pushNotificationConfig: { url, token: 'old-token' } } };
  await network.fetch('/agents/mirror', { body: { jsonrpc: '2.0', id: 1, method: 'message/send', params } });
  const body = { kind: 'task', status: { state: 'completed' }, artifacts: [{ parts: message.parts }] };
  const headers = { 'content-type': 'application/json', 'x-a2a-notification-token': 'old-token' };
  await until(() => expect(allowed.accepted.at(-1)).toMatchObject({ headers, body }));
});

it('tells a webhook that came too late how the task ended, and limits how many a task has', async () => {
  const { taskId } = await network.send('mirror', 'hello');
  const add = (id: string) => network.call('mirror', 'CreateTaskPushNotificationConfig', { taskId, id, url });
  await add('a');
  await until(() => expect(allowed.accepted.map(({ body }) => label(body))).toEqual(['TASK_STATE_COMPLETED']));
  await add('b');
  await expect(add('c')).rejects.toThrow('at most 2 webhooks');
  await until(() => expect(allowed.accepted).toHaveLength(2));
});

it('holds to that limit when webhooks arrive together, or with an answer', async () => {
  const { taskId } = await network.send('mirror', 'hello', { skill: 'ask' });
  const add = (id: string) => network.call('mirror', 'CreateTaskPushNotificationConfig', { taskId, id, url });
  await Promise.allSettled(Array.from({ length: 12 }, (_, n) => add(`hook-${n}`)));
  const stored = await network.database.query<{ id: string }>('SELECT id FROM rookery.push_configs');
  expect(stored).toHaveLength(2);

  const answerWith = (id?: string) =>
    network.call<{ task: Task }>('mirror', 'SendMessage', {
      message: messageFor('ask', { taskId }),
      configuration: { taskPushNotificationConfig: { id, url } },
    });
  await expect(answerWith('another')).rejects.toThrow(/^configuration.taskPushNotificationConfig: .*at most 2/);
  expect((await answerWith(stored[0]?.id)).task.status.state).toBe('TASK_STATE_COMPLETED');
  await until(() =>
    expect(allowed.accepted.filter(({ body }) => label(body) === 'TASK_STATE_COMPLETED')).toHaveLength(2),
  );
});

it('looks for events as soon as a task with a webhook changes, without waiting for its poll', async () => {
  const { nest } = network.app('mirror');
  const { taskId: id } = await network.send('mirror', 'hello', { skill: 'ask' });
  await network.call('mirror', 'CreateTaskPushNotificationConfig', { taskId: id, url });
  // With nothing claimed, no delivery can be what wakes it.
  const claim = vi.spyOn(nest.get(PushRepository), 'claim').mockResolvedValue([]);
  const woken = vi.spyOn(nest.get(PushScheduler), 'expectWork');
  await network.call('mirror', 'CancelTask', { id });
  await until(() => expect(woken).toHaveBeenCalled());
  for (const spy of [claim, woken]) spy.mockRestore();
  await until(() => expect(allowed.accepted.map(({ body }) => label(body))).toEqual(['TASK_STATE_CANCELED']));
});

it('delivers 40 of 40 events in order through an outage and a restart, without delaying the task', async () => {
  await network.app('mirror').close();
  const first = await network.addReplica(mirror);
  allowed.answer = (response) => allowed.accepted.length >= 10 && response.writeHead(503);
  const webhook = { url, token: 'the-token', authentication: { scheme: 'Basic', credentials: 'dTpw' } };
  const task = await sendWith(webhook, 'count', first.url);
  expect(task.status.state).toBe('TASK_STATE_COMPLETED');
  await failuresOf(task);
  await first.close();

  allowed.answer = () => {};
  await Promise.all([network.addReplica(mirror), network.addReplica(mirror)]);
  const counted = Array.from({ length: 38 }, (_, index) => String(index + 1));
  await until(() =>
    expect(allowed.accepted.map(({ body }) => label(body))).toEqual(['task', ...counted, 'TASK_STATE_COMPLETED']),
  );
  for (const { headers } of allowed.requests) {
    expect(headers).toMatchObject({ authorization: 'Basic dTpw', 'x-a2a-notification-token': 'the-token' });
  }
});
