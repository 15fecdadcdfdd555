import { randomUUID } from 'node:crypto';
import type { App, RunningApp } from '#a2a';
import { type Output, partsOf } from '#agent';
import type { Run } from '#api';
import type { Environment } from '#config';
import { builtAppEntry, freePorts, LocalNetwork, ORCHESTRATOR } from '#local';
import type { Database } from '#persistence';
import type { SendMessageResponse, Task } from '#protocol';
import { AppProcess } from './app-process.js';
import { Reply } from './replies.js';
import { createTestDatabase, type TestDatabase } from './test-database.js';
import { generateNetworkSecrets, issueToken, type NetworkSecrets, type TokenRequest } from '#auth/secrets';

export interface NetworkOptions {
  /** Include the orchestrator to use `ask`, or to let agents call each other. */
  apps: readonly App[];
  /** Settings for every app. Nothing is read from the process's environment or from `.env`. */
  env?: Environment;
  /** Settings for single apps, by name. */
  appEnv?: Record<string, Environment>;
  /** A database that the caller made, and will drop. By default, the network has a new one. */
  databaseUrl?: string;
}

export interface CallerOptions {
  /** By default, the local user's, who has every scope. */
  token?: string;
  /** The app or replica to send to. */
  url?: string;
}

export interface SendOptions extends CallerOptions {
  skill?: string;
  taskId?: string;
  contextId?: string;
  messageId?: string;
  returnImmediately?: boolean;
}

export interface RequestOptions extends CallerOptions {
  /** `POST` with a body, and `GET` without. */
  method?: string;
  /** Sent as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
}

const TEST_DEFAULTS = { LOG_LEVEL: 'error', DRAIN_TIMEOUT: '1s' };

/** Starts apps in this process, on real sockets and real PostgreSQL. It resolves once every agent is registered. */
export async function startNetwork(options: NetworkOptions): Promise<TestNetwork> {
  const { apps, env, appEnv, databaseUrl } = options;
  const store = databaseUrl ? { url: databaseUrl, drop: async () => {} } : await createTestDatabase();
  let network: TestNetwork | undefined;
  try {
    const secrets = generateNetworkSecrets();
    const local = await LocalNetwork.open<RunningApp>(secrets, { ...TEST_DEFAULTS, ...env, DATABASE_URL: store.url });
    network = new TestNetwork(local, store, secrets, apps);
    const place = async (app: App) => ({ app, port: (await freePorts())[0], env: appEnv?.[app.name] });
    await local.start(await Promise.all(apps.map(place)));
    return network;
  } catch (error) {
    await (network?.close() ?? store.drop());
    throw error;
  }
}

export class TestNetwork {
  private readonly replicas: (() => Promise<unknown>)[] = [];

  constructor(
    private readonly local: LocalNetwork<RunningApp>,
    private readonly store: TestDatabase,
    readonly secrets: NetworkSecrets,
    private readonly definitions: readonly App[],
  ) {}

  /** The orchestrator's URL, or the first app's if there is no orchestrator. */
  get url(): string {
    return this.app(ORCHESTRATOR in this.apps ? ORCHESTRATOR : (this.definitions[0]?.name ?? ORCHESTRATOR)).url;
  }

  get apps(): Readonly<Record<string, RunningApp>> {
    return this.local.apps;
  }

  get databaseUrl(): string {
    return this.store.url;
  }

  /** For looking at what was stored: `database.query(sql)`. */
  get database(): Database {
    return this.local.database;
  }

  /** Like `apps[name]`, but never undefined. */
  app(name: string): RunningApp {
    const app = this.apps[name];
    if (!app) throw new Error(`The network has no app "${name}". It has: ${Object.keys(this.apps).join(', ')}.`);
    return app;
  }

  /** With no `sub`, the local user's token, which has every scope. */
  token(claims: TokenRequest = {}): Promise<string> {
    return issueToken(this.secrets, claims);
  }

  /** An HTTP request with a token. It gives the response whatever its status. */
  async fetch(path: string, { url = this.url, token, method, body, headers }: RequestOptions = {}): Promise<Response> {
    const authorization = `Bearer ${token ?? (await this.token())}`;
    if (body === undefined) return fetch(url + path, { method, headers: { authorization, ...headers } });
    return fetch(url + path, {
      method: method ?? 'POST',
      headers: { authorization, 'content-type': 'application/json', ...headers },
      body: JSON.stringify(body),
    });
  }

  /** Like `fetch`, but gives the JSON answer, and throws on an error status. */
  async json<Answer>(path: string, options?: RequestOptions): Promise<Answer> {
    const response = await this.fetch(path, options);
    if (!response.ok) throw new Error(`${path} answered ${response.status}: ${await response.text()}`);
    return (await response.json()) as Answer;
  }

  /** Asks the orchestrator, and waits until the run ends or has a question. */
  ask(
    text: string,
    options: CallerOptions & { taskId?: string; contextId?: string; wait?: boolean } = {},
  ): Promise<Run> {
    const { token, url, ...fields } = options;
    return this.json('/api/v1/ask', { token, url, body: { text, ...fields } });
  }

  /** Sends straight to an agent: a string as a text part, `Content` as it is, and anything else as a data part. */
  async send<Data = unknown>(agent: string, input: Output, options: SendOptions = {}): Promise<Reply<Data>> {
    const { skill, taskId, contextId, messageId = randomUUID(), returnImmediately } = options;
    const metadata = skill === undefined ? undefined : { skill };
    const message = { messageId, role: 'ROLE_USER', parts: partsOf(input), taskId, contextId, metadata };
    const request = { message, configuration: { returnImmediately } };
    return new Reply(await this.call<SendMessageResponse>(agent, 'SendMessage', request, options));
  }

  async getTask<Data = unknown>(agent: string, id: string, options?: CallerOptions): Promise<Reply<Data>> {
    return new Reply({ task: await this.call<Task>(agent, 'GetTask', { id }, options) });
  }

  /** Any A2A 1.0 method over JSON-RPC. An error is thrown, with the protocol's `code`. */
  async call<Result>(agent: string, method: string, params: object, options: CallerOptions = {}): Promise<Result> {
    const { result, error } = await this.json<{ result: Result; error?: { message: string } }>(`/agents/${agent}`, {
      url: options.url ?? this.hostOf(agent),
      token: options.token,
      headers: { 'a2a-version': '1.0' },
      body: { jsonrpc: '2.0', id: 1, method, params },
    });
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  /** Enrols an app, and gives the settings with which it joins this network, on free ports. */
  async environmentFor(app: App, env?: Environment): Promise<Environment> {
    return this.local.enrol({ app, port: (await freePorts())[0], env });
  }

  /** Another replica of an app, or a new app, in this process but with connections of its own. */
  async addReplica(app: App, env?: Environment): Promise<RunningApp> {
    const replica = await app.start({ env: await this.environmentFor(app, env) });
    this.replicas.push(() => replica.close());
    await replica.registered;
    return replica;
  }

  /** A replica in a process of its own. `entry` is the compiled `main.js`, needed for apps that are not Rookery's. */
  async spawnReplica(app: App, env?: Environment, entry = builtAppEntry(app.name)): Promise<AppProcess> {
    const replica = new AppProcess(entry, await this.environmentFor(app, env));
    this.replicas.push(() => replica.stop('SIGKILL'));
    return replica.start();
  }

  async close(): Promise<void> {
    try {
      await Promise.all(this.replicas.map((close) => close()));
      await this.local.close();
    } finally {
      await this.store.drop();
    }
  }

  private hostOf(agent: string): string {
    const host = this.definitions.find((app) => app.agents.some(({ name }) => name === agent));
    if (!host) throw new Error(`None of the network's first apps hosts "${agent}". Pass its replica's url.`);
    return this.app(host.name).url;
  }
}
