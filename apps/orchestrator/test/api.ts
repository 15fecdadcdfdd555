import assert from 'node:assert/strict';
import { type RequestOptions, serverSentEvents, type TestNetwork } from 'rookery/testing';
import { type Problem, problemSchema, type Run, type RunEvent, runEventSchema, runSchema } from '#api';

/** The REST API as a client sees it. Every answer is held against the schema that documents it. */
export class Api {
  constructor(private readonly network: TestNetwork) {}

  async run(path: string, options?: RequestOptions): Promise<Run> {
    const answer = await this.network.json(`/api/v1/${path}`, options);
    const run = runSchema.parse(answer);
    assert.deepEqual(run, answer);
    return run;
  }

  ask(body: object | string, options?: RequestOptions): Promise<Run> {
    return this.run('ask', { ...options, body: typeof body === 'string' ? { text: body } : body });
  }

  async problem(path: string, options?: RequestOptions): Promise<Problem> {
    return problemIn(await this.network.fetch(`/api/v1/${path}`, options));
  }

  async events(taskId: string, after?: string): Promise<(RunEvent & { id?: string })[]> {
    const headers = after ? { 'last-event-id': after } : undefined;
    const response = await this.network.fetch(`/api/v1/runs/${taskId}/events`, { headers });
    const events: (RunEvent & { id?: string })[] = [];
    for await (const { id, data } of serverSentEvents(response))
      events.push({ ...runEventSchema.parse(JSON.parse(data)), id });
    return events;
  }

  /** Sends a body as it is. */
  async send(method: string, path: string, body: string | Uint8Array, type = 'application/json'): Promise<Response> {
    const headers = { authorization: `Bearer ${await this.network.token()}`, 'content-type': type };
    return fetch(`${this.network.url}/api/v1/${path}`, { method, headers, body });
  }
}

export async function problemIn(response: Response): Promise<Problem> {
  assert.match(response.headers.get('content-type') ?? '', /^application\/problem\+json/);
  const problem = problemSchema.parse(await response.json());
  assert.equal(problem.status, response.status);
  return problem;
}

/** Each step's state, by its id. */
export const statesOf = ({ steps }: Run) => Object.fromEntries(steps.map(({ id, state }) => [id, state]));
