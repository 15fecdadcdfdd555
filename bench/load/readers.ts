import { randomInt } from 'node:crypto';
import type { Run } from '#api';
import type { ListTasksRequest, ListTasksResponse, Task } from '#protocol';
import { ensure } from '../probes.js';
import { type Binding, check, headersOf, outcomeOf, rpc } from './callers.js';
import { HttpConnection } from './http-connection.js';

export interface StoredEcho {
  id: string;
  contextId: string;
  text: string;
}

/** Each user's echoes, by the user's token. */
export type Echoes = ReadonlyMap<string, readonly StoredEcho[]>;

type Read = (connection: HttpConnection, token: string, one: StoredEcho, all: readonly StoredEcho[]) => Promise<void>;

/** Each read is about one of its user's echoes, chosen at random. */
function reading(app: 'echo' | 'orchestrator', echoes: Echoes, read: Read): Binding {
  return async (server) => {
    const connection = await HttpConnection.open(await server.urlOf(app));
    return {
      work(token) {
        const all = echoes.get(token)!;
        return read(connection, token, all[randomInt(all.length)]!, all);
      },
      close: () => connection.close(),
    };
  };
}

async function call<Result>(connection: HttpConnection, token: string, method: string, params: object) {
  const body = await connection.post('/agents/echo', headersOf(token), rpc(method, params));
  const { result } = JSON.parse(body) as { result?: Result };
  if (!result) throw new Error(`${method} answered ${body}`);
  return result;
}

export const getTask = (echoes: Echoes): Binding =>
  reading('echo', echoes, async (connection, token, { id, text }) =>
    check(outcomeOf(await call<Task>(connection, token, 'GetTask', { id })), `Hello! You said: ${text}`),
  );

export const getRun = (echoes: Echoes): Binding =>
  reading('orchestrator', echoes, async (connection, token, { id, text }) => {
    const { state, answer } = JSON.parse(await connection.get(`/api/v1/runs/${id}`, headersOf(token))) as Run;
    check([state, answer ?? ''], `Hello! You said: ${text}`);
  });

/** The echoes must be newest first. */
export const listTasks = (echoes: Echoes, requestFor: (one: StoredEcho) => ListTasksRequest): Binding =>
  reading('echo', echoes, async (connection, token, one, all) => {
    const request = requestFor(one);
    const { tasks, pageSize, totalSize } = await call<ListTasksResponse>(connection, token, 'ListTasks', request);
    const matching = all.filter(({ contextId }) => contextId === (request.contextId ?? contextId));
    const isRight = (task: Task, n: number) =>
      task.id === matching[n]!.id &&
      task.status.state === 'TASK_STATE_COMPLETED' &&
      task.history?.[0]?.parts[0]?.text === matching[n]!.text;
    ensure(
      totalSize === matching.length && tasks.length === Math.min(pageSize, totalSize) && tasks.every(isRight),
      'ListTasks gave the wrong tasks',
    );
  });
