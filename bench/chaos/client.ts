import { setTimeout as sleep } from 'node:timers/promises';
import type { StreamResponse } from 'rookery';
import { serverSentEvents } from '#testing';
import type { AppName, Cluster } from './cluster.js';
import type { Random } from './random.js';

/** The server answered, and said no. Trying again would not help. */
export class Refusal extends Error {}

/** A well-behaved caller: it sends to any replica, and repeats a request whose fate it does not know. */
export class Client {
  constructor(
    readonly cluster: Cluster,
    private readonly token: string,
    readonly random: Random,
    private readonly patienceMs = 120_000,
  ) {}

  async retrying<Result>(attempt: () => Promise<Result>): Promise<Result> {
    const deadline = Date.now() + this.patienceMs;
    for (let waitMs = 100; ; waitMs = Math.min(waitMs * 1.3, 1000)) {
      try {
        return await attempt();
      } catch (error) {
        if (error instanceof Refusal || Date.now() > deadline) throw error;
        await sleep(waitMs);
      }
    }
  }

  rest<Answer>(
    path: string,
    body?: object,
    options: { method?: string; headers?: Record<string, string> } = {},
  ): Promise<Answer> {
    return this.retrying(
      async () => (await this.fetch('orchestrator', `/api/v1${path}`, body, options)).json() as Promise<Answer>,
    );
  }

  async post(app: AppName, path: string, body: object): Promise<void> {
    await this.retrying(async () => (await this.fetch(app, path, body, {})).text());
  }

  download(path: string): Promise<string> {
    return this.retrying(async () => (await this.fetch('orchestrator', path, undefined, {})).text());
  }

  /** With a `url`, only to that replica. */
  call<Result>(agent: AppName, method: string, params: object, url?: string): Promise<Result> {
    return this.retrying(async () => resultOf<Result>(await (await this.rpc(agent, method, params, {}, url)).text()));
  }

  /** One connection's events. It is for the caller to reconnect. */
  async *stream(
    agent: AppName,
    method: string,
    params: object,
    after?: string,
  ): AsyncGenerator<{ id?: string; event: StreamResponse }> {
    const response = await this.rpc(agent, method, params, after ? { 'last-event-id': after } : {});
    if (!response.headers.get('content-type')?.startsWith('text/event-stream')) resultOf(await response.text());
    for await (const { id, data } of serverSentEvents(response)) {
      yield { id, event: resultOf<StreamResponse>(data, Error) };
    }
  }

  private rpc(agent: AppName, method: string, params: object, headers = {}, url?: string): Promise<Response> {
    const body = { jsonrpc: '2.0', id: 1, method, params };
    return this.fetch(agent, `/agents/${agent}`, body, {
      headers: { 'a2a-version': '1.0', ...headers },
      ...(url && { url }),
    });
  }

  private async fetch(app: AppName, path: string, body: object | undefined, options: object): Promise<Response> {
    const { url } = this.random.pick(this.cluster.replicas[app]);
    const response = await this.cluster.network.fetch(path, { url, token: this.token, body, ...options });
    if (response.ok) return response;
    const problem = `${path} answered ${response.status}: ${await response.text()}`;
    throw response.status === 503 || response.status === 429 ? new Error(problem) : new Refusal(problem);
  }
}

function resultOf<Result>(json: string, Failure: new (message: string) => Error = Refusal): Result {
  const { result, error } = JSON.parse(json) as { result: Result; error?: { message: string } };
  if (error) throw new Failure(error.message);
  return result;
}
