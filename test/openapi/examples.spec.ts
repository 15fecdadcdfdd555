import { Agent, defineApp, Skill } from 'rookery';
import { startNetwork, type TestNetwork } from 'rookery/testing';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { DelegationTokens } from '#auth';
import cosine from '../../apps/agents/cosine/src/main.js';
import echo from '../../apps/agents/echo/src/main.js';
import probe from '../../apps/agents/probe/src/main.js';
import sine from '../../apps/agents/sine/src/main.js';
import trip from '../../apps/agents/trip/src/main.js';
import weather from '../../apps/agents/weather/src/main.js';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { startForeignAgent } from '../../apps/orchestrator/test/registry/foreign-agent.js';
import { exampleOf, operationsOf } from './documents.js';

@Agent({ name: 'petitioner', description: 'Needs an approval' })
class Petitioner {
  @Skill({ id: 'petition', description: 'Asks for one', effects: 'none' })
  petition(task) {
    return task.approval('any', { text: 'May I?', scope: 'approve' });
  }
}

let network: TestNetwork;

beforeAll(async () => {
  // The example's webhook is stored, and its host never resolved.
  const env = { PUSH_ALLOW_PUBLIC: 'false' };
  network = await startNetwork({
    apps: [orchestrator, cosine, echo, probe, sine, trip, weather, defineApp({ agents: [Petitioner] })],
    env,
  });
});
afterAll(() => network.close());

/** Tries an app's operations as a reader of Swagger UI would. Each must be described, and must succeed. */
async function reader(app: string) {
  const operations = await operationsOf(network, app);
  const untried = new Set(operations.keys());
  async function open(name: string, given: Record<string, string> = {}, token?: string): Promise<Response> {
    const operation = operations.get(name)!;
    untried.delete(name);
    expect(operation.description, `the description of ${name}`).toBeTruthy();
    const { target, headers, ...request } = exampleOf(operation, given);
    const authorization = `Bearer ${token ?? (await network.token())}`;
    const response = await fetch(network.app(app).url + target, {
      ...request,
      headers: { ...(!given.client_id && { authorization }), ...headers },
    });
    if (!response.ok) throw new Error(`${name} answered ${response.status}: ${await response.text()}`);
    return response;
  }
  const send = async (...args: Parameters<typeof open>) => (await open(...args)).text();
  const json = async (name: string) =>
    JSON.parse(await send(name)) as Record<'id' | 'secret' | 'taskId' | 'state', string>;
  return { untried, open, send, json };
}

type Reader = Awaited<ReturnType<typeof reader>>;

async function tryAgent({ open, send }: Reader, agent: string, waitingTask: string): Promise<void> {
  const base = `/agents/${agent}`;
  // An example that names a weekday is met with a question on that very day.
  for (const path of ['', '/message:send', '/message:stream'])
    expect(await send(`POST ${base}${path}`)).toMatch(/TASK_STATE_(COMPLETED|INPUT_REQUIRED)/);
  await send(`GET ${base}/tasks/{id}`, { id: waitingTask });
  const webhooks = `${base}/tasks/{taskId}/pushNotificationConfigs`;
  for (const name of [`POST ${webhooks}`, `GET ${webhooks}`, `GET ${webhooks}/{id}`, `DELETE ${webhooks}/{id}`])
    await send(name, { taskId: waitingTask });
  const streams = await Promise.all(
    ['GET', 'POST'].map((method) => open(`${method} ${base}/tasks/{id}:subscribe`, { id: waitingTask })),
  );
  await send(`POST ${base}/tasks/{id}:cancel`, { id: waitingTask });
  for (const stream of streams) expect(await stream.text()).toContain('TASK_STATE_CANCELED');
}

/** What needs nothing typed in. A new operation lands here, and fails until its example works. Deletions go last. */
async function tryTheRest({ untried, send }: Reader): Promise<void> {
  const order = (name: string) => Number(name.startsWith('DELETE')) - Number(name.startsWith('PUT'));
  for (const name of [...untried].sort((one, other) => order(one) - order(other))) await send(name);
}

it("has a description and an example that works for each of the orchestrator's operations", async () => {
  const swagger = await reader('orchestrator');
  const { send, json } = swagger;
  const scripted = async (script: object) =>
    (await network.json<{ taskId: string }>('/api/v1/ask', { body: { skill: 'probe', data: { script } } })).taskId;

  const { taskId, state } = await json('POST /api/v1/ask');
  expect(state).toBe('completed');
  await send('GET /api/v1/runs/{taskId}', { taskId });
  await send('GET /api/v1/runs/{taskId}/events', { taskId });
  await send('GET /api/v1/tasks/{id}', { id: taskId });
  await send('POST /api/v1/runs/{taskId}/cancel', { taskId: await scripted({ ask: 'Sure?' }) });
  await send('POST /api/v1/runs/{taskId}/retry', { taskId: await scripted({ fail: 'No' }) });
  await send('GET /api/v1/conversations/{contextId}', { contextId: (await network.ask('sin(1)')).contextId });
  await send('POST /api/v1/tasks/{id}/cancel', { id: await scripted({ ask: 'Sure?' }) });
  await send('POST /api/v1/tasks/{id}/retry', { id: await scripted({ fail: 'No' }) });
  await send('PUT /api/v1/workflows/{name}');
  expect(await json('POST /api/v1/workflows/{name}/runs')).toMatchObject({ output: expect.closeTo(1) });
  await tryAgent(swagger, 'orchestrator', await scripted({ ask: 'Sure?' }));

  await network.send('petitioner', 'please', { token: await network.token({ sub: 'ada' }) });
  const [approval] = (await network.json('/api/v1/approvals')).items;
  await send('POST /api/v1/approvals/{id}', { id: approval.id });
  const failed = await scripted({ fail: 'No' });
  await network.database.query(`UPDATE rookery.tasks SET undo = 'failed' WHERE id = $1`, [failed]);
  await send('POST /api/v1/tasks/{id}/undo', { id: failed });

  const { url } = JSON.parse(await send('POST /api/v1/files'));
  await send('GET /api/v1/files/{id}', { id: url.split('/').at(-1) });

  const client = await json('POST /api/v1/clients');
  await send('POST /oauth/token', { client_id: client.id, client_secret: client.secret });
  await send('DELETE /api/v1/clients/{id}', { id: client.id });
  await send('DELETE /api/v1/keys/{id}', { id: (await json('POST /api/v1/keys')).id });

  const [first, second] = [await startForeignAgent(), await startForeignAgent()];
  await send('POST /api/v1/agents', { url: first.url });
  await send('POST /api/v1/agents/{name}/instances', { url: second.url });
  await send('DELETE /api/v1/agents/{name}/instances', { cardUrl: `${second.url}/.well-known/agent-card.json` });
  const appToken = await network.app('echo').nest.get(DelegationTokens).forApp();
  for (const method of ['PUT', 'DELETE']) await send(`${method} /api/v1/replicas/{boot}`, {}, appToken);

  await tryTheRest(swagger);
});

it("has them for an agent's app too", async () => {
  const swagger = await reader('trip');
  await tryAgent(swagger, 'trip', (await network.send('trip', 'Plan a trip')).taskId!);
  expect(await swagger.send('POST /plan')).toContain('recommendation');
  await tryTheRest(swagger);
});
