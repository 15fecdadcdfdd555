import { randomUUID } from 'node:crypto';
import pg from 'pg';
import type { Run } from '#api';
import type { Task } from '#protocol';
import echo from '../../apps/agents/echo/src/main.js';
import orchestrator from '../../apps/orchestrator/src/main.js';
import { distant } from '../distant-database.js';
import type { Server } from '../lab.js';
import { type Binding, headersOf, jsonRpc } from '../load/callers.js';
import { HttpConnection } from '../load/http-connection.js';
import { type Echoes, getRun, getTask, listTasks, type StoredEcho } from '../load/readers.js';
import { runRound } from '../load/round.js';
import { medianMs } from '../probes.js';
import { alternate, type Scenario } from '../scenario.js';
import { messageOf } from '../sharing/tenant.js';

const CONVERSATION_TASKS = 5;

/** Gives the id of the task that it stores. */
type Send = (connection: HttpConnection, token: string, text: string, contextId: string) => Promise<string>;

const sendTask: Send = async (connection, token, text, contextId) => {
  const message = { ...messageOf({ text }), contextId };
  const body = await connection.post('/agents/echo/message:send', headersOf(token), { message });
  return (JSON.parse(body) as { task: Task }).task.id;
};

const sendRun: Send = async (connection, token, text) =>
  (JSON.parse(await connection.post('/api/v1/ask', headersOf(token), { text })) as Run).taskId;

/** Stores so many echoes for each user, one after another, and gives them newest first. */
async function store(url: string, tokens: string[], count: number, send: Send): Promise<Echoes> {
  const ofUser = async (token: string) => {
    const connection = await HttpConnection.open(url);
    const echoes: StoredEcho[] = [];
    for (let n = 0, contextId = ''; n < count; n++) {
      if (n % CONVERSATION_TASKS === 0) contextId = randomUUID();
      const text = `Echo this message back to me: ${randomUUID()}`;
      echoes.unshift({ id: await send(connection, token, text, contextId), contextId, text });
    }
    await connection.close();
    return [token, echoes] as const;
  };
  return new Map(await Promise.all(tokens.map(ofUser)));
}

async function roundTripMs(connectionString: string): Promise<number> {
  const client = await new pg.Client({ connectionString }).connect();
  return medianMs(20, () => client.query('SELECT')).finally(() => client.end());
}

export default {
  title: "Reads and sends with the database 10 ms away, and the manifests' pools",
  async run(lab) {
    const { network, rookery, effort } = lab;
    const near = { echo: await rookery.urlOf('echo'), orchestrator: await rookery.urlOf('orchestrator') };
    const users = await lab.tokens(effort.smoke ? 6 : 129);
    // Runs leave tasks at the echo agent too, so they have their own users, as the sends have.
    const [readers, askers, senders] = [
      users.slice(0, users.length / 2),
      users.slice(users.length / 2, -1),
      users.slice(-1),
    ];
    const tasks = await store(near.echo, readers, effort.smoke ? 10 : 100, sendTask);
    const runs = await store(near.orchestrator, askers, effort.smoke ? 1 : 10, sendRun);

    const DATABASE_URL = await distant(network.databaseUrl);
    // The pools are those of k8s/base.
    const [agent, api] = await Promise.all([
      network.spawnReplica(echo, { DATABASE_URL, DATABASE_POOL_SIZE: '4' }),
      network.spawnReplica(orchestrator, { DATABASE_URL, DATABASE_POOL_SIZE: '6' }),
    ]);
    const server: Server = { name: 'Rookery', urlOf: async (app) => (app === 'echo' ? agent : api).url };
    const load = (binding: Binding, tokens = readers) => ({ server, binding, tokens, connections: 64 });
    // Six loads take turns, so each gets a part of a round.
    const rows = await alternate(lab, (one, seconds) => runRound(one, seconds / 3), {
      GetTask: load(getTask(tasks)),
      'ListTasks, 10 a page': load(listTasks(tasks, () => ({ pageSize: 10 }))),
      'ListTasks of a conversation': load(listTasks(tasks, ({ contextId }) => ({ contextId }))),
      'ListTasks, 50 a page': load(listTasks(tasks, () => ({}))),
      'GET /api/v1/runs/{id}': load(getRun(runs), askers),
      'A blocking send, alone': { ...load(jsonRpc, senders), server: { ...rookery, ...server }, connections: 1 },
    });
    const { 'A blocking send, alone': send, ...reads } = rows;
    const roundTrips = send.medianMs / (await roundTripMs(DATABASE_URL));
    return {
      rows,
      targets: [
        ...Object.entries(reads).map(([name, { tasksPerSecond }]) => ({
          name: `${name}, a second`,
          value: tasksPerSecond,
          atLeast: 2000,
        })),
        { name: 'whole round trips in a blocking send', value: Math.floor(roundTrips), atMost: 2 },
      ],
    };
  },
} satisfies Scenario;
