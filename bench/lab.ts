import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import type { App } from '#a2a';
import { environmentFor } from '#auth';
import { builtAppEntry, freePorts, packageRoot } from '#local';
import { AppProcess, eventually, startNetwork, type TestNetwork } from '#testing';

/** A server under test, with an `echo` and a `probe` agent. */
export interface Server {
  readonly name: string;
  urlOf(app: 'echo' | 'probe' | 'orchestrator'): Promise<string>;
  /** Completed tasks in the database. Unset for a server that has none. */
  readonly countTasks?: () => Promise<number>;
}

export interface Effort {
  readonly rounds: number;
  readonly seconds: number;
  /** Only to see that the benchmark works: sizes are cut down, and the figures mean nothing. */
  readonly smoke: boolean;
  readonly only?: string;
}

/** Rookery's defaults, but for the rate limit. */
const SETTINGS = { RATE_LIMIT_PER_SECOND: '1000000', LOG_LEVEL: 'info' };

/** One PostgreSQL database and the servers on it, each a process of its own that starts when it is first needed. */
export class Lab {
  private readonly processes = new Map<string, Promise<AppProcess>>();
  private readonly peers: AppProcess[] = [];
  private closed?: Promise<void>;

  readonly rookery: Server = {
    name: 'Rookery',
    urlOf: async (app) => (await this.processOf(app)).url,
    countTasks: () => this.count(`rookery.tasks WHERE state = 'completed' AND agent <> 'orchestrator'`),
  };

  readonly peerOnPostgres: Server = {
    name: 'SDK on PostgreSQL',
    urlOf: async () =>
      (await this.once('peer on PostgreSQL', async () => this.startPeer('main', await this.createPeerSchema()))).url,
    countTasks: () => this.count(`peer.tasks WHERE status_state = 'TASK_STATE_COMPLETED'`),
  };

  readonly peerInMemory: Server = {
    name: 'SDK in memory',
    urlOf: async () => (await this.once('peer in memory', () => this.startPeer('main'))).url,
  };

  readonly dbos: Server = {
    name: 'DBOS',
    urlOf: async () => (await this.once('DBOS', () => this.startPeer('dbos', this.network.databaseUrl))).url,
    countTasks: () => this.count(`dbos.workflow_status WHERE status = 'SUCCESS'`),
  };

  private constructor(
    readonly network: TestNetwork,
    readonly effort: Effort,
  ) {}

  static async open(effort: Effort): Promise<Lab> {
    return new Lab(await startNetwork({ apps: [], env: SETTINGS }), effort);
  }

  processOf(app: string): Promise<AppProcess> {
    return this.once(app, () => this.startApp(app));
  }

  /** A scenario's cases by name, without those that `--only` leaves out. */
  chosen<Case>(cases: Record<string, Case>): [string, Case][] {
    return Object.entries(cases).filter(([name]) => name.includes(this.effort.only ?? ''));
  }

  tokens(users = 1): Promise<string[]> {
    return Promise.all(Array.from({ length: users }, (_, index) => this.network.token({ sub: `user-${index}` })));
  }

  /** `rows` is what follows `FROM`. */
  async count(rows: string): Promise<number> {
    const [row] = await this.network.database.query<{ count: string }>(`SELECT count(*) FROM ${rows}`);
    return Number(row?.count);
  }

  close(): Promise<void> {
    return (this.closed ??= Promise.all(this.peers.map((peer) => peer.stop('SIGKILL'))).then(() =>
      this.network.close(),
    ));
  }

  private async startApp(name: string): Promise<AppProcess> {
    const { default: app } = (await import(pathToFileURL(builtAppEntry(name)).href)) as { default: App };
    if (name === 'orchestrator') return this.network.spawnReplica(app);
    const orchestrator = await this.rookery.urlOf('orchestrator');
    const replica = await this.network.spawnReplica(app, { ORCHESTRATOR_URL: orchestrator });
    await eventually(async () => {
      const { items } = await this.network.json<{ items: { name: string }[] }>('/api/v1/agents', { url: orchestrator });
      return items.some((agent) => agent.name === name);
    });
    return replica;
  }

  /** The SDK's own migrations, in a schema of their own. Gives the URL that selects it. */
  private async createPeerSchema(): Promise<string> {
    await this.network.database.query('CREATE SCHEMA peer');
    const url = new URL(this.network.databaseUrl);
    url.searchParams.set('options', '-csearch_path=peer');
    const env = { ...process.env, DATABASE_URL: url.href };
    await promisify(execFile)(join(packageRoot, 'node_modules/.bin/a2a-db'), ['upgrade'], { env });
    return url.href;
  }

  private async startPeer(program: 'main' | 'dbos', DATABASE_URL?: string): Promise<AppProcess> {
    const peer = new AppProcess(join(packageRoot, `dist/bench/peer/${program}.js`), {
      DATABASE_URL,
      NODE_ENV: 'production',
      PORT: String((await freePorts())[0]),
      PUBLIC_KEY: environmentFor(this.network.secrets, 'peer').AUTH_TRUSTED_KEYS,
    });
    this.peers.push(peer);
    return peer.start();
  }

  private once(key: string, start: () => Promise<AppProcess>): Promise<AppProcess> {
    const started = this.processes.get(key) ?? start();
    this.processes.set(key, started);
    return started;
  }
}
