import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { noteBackend } from '../direct-connections.js';
import { withTlsFix } from './tls.js';

/** How long the last primary has to answer before the other servers are asked too. */
const HEAD_START_MS = 1000;
const CANNOT_CONNECT = '08001';

/** Finds which of a database's servers is the primary, and ends the connections to one that no longer is. */
export class Primary {
  private last?: pg.Client;
  private search?: Promise<pg.Client>;
  /** Each open connection, with its server's start time, which tells servers apart even behind one address. */
  private readonly connections = new Map<pg.Client, string>();

  constructor(private readonly servers: pg.ClientConfig[]) {}

  /** Connects `client` to the primary. `open` connects it to whatever its host and port are by then. */
  async connect(client: pg.Client, open: () => Promise<unknown>): Promise<void> {
    if (this.servers.length > 1) {
      const { host, port } = await (this.search ??= this.find().finally(() => (this.search = undefined)));
      Object.assign(client, { host, port });
    }
    const startedAt = await this.openPrimary(client, open);
    // A machine that has vanished closes nothing, and each of its connections would hold a query until its time-out.
    for (const [other, itsStart] of this.connections) if (itsStart !== startedAt) other.connection.stream.destroy();
    this.connections.set(client, startedAt);
    client.once('end', () => this.connections.delete(client));
  }

  private async find(): Promise<pg.Client> {
    const probes = this.servers.map((server) => new pg.Client(server).on('error', () => {}));
    const ask = async (probe: pg.Client): Promise<pg.Client> => {
      await this.openPrimary(probe, () => probe.connect());
      void probe.end();
      return probe;
    };
    // Asking the last primary first keeps a former one that has restarted from taking the connections back.
    const likely = probes.find(({ host, port }) => host === this.last?.host && port === this.last.port) ?? probes[0]!;
    const answer = ask(likely);
    const early = await Promise.race([answer.catch(() => undefined), sleep(HEAD_START_MS, undefined, { ref: false })]);
    try {
      return (this.last = early ?? (await Promise.any(probes.map((it) => (it === likely ? answer : ask(it))))));
    } catch (error) {
      const reasons = ((error as AggregateError).errors as NodeJS.ErrnoException[]).map(
        ({ message, code }, n) => `${probes[n]!.host}:${probes[n]!.port}: ${message || code}`,
      );
      throw cannotConnect(`no primary was found (${reasons.join('; ')})`);
    }
  }

  /** Gives the server's start time. A standby is refused: it would serve stale reads, and no writes or notifications. */
  private async openPrimary(client: pg.Client, open: () => Promise<unknown>): Promise<string> {
    try {
      await open();
      const query = {
        text: `SELECT pg_is_in_recovery() AS standby, pg_backend_pid() AS pid,
          extract(epoch FROM pg_postmaster_start_time())::text AS start`,
        query_timeout: this.servers[0]!.connectionTimeoutMillis,
      };
      const [server] = (await client.query<{ standby: boolean; pid: number; start: string }>(query)).rows;
      if (server!.standby) throw cannotConnect('the server is a standby');
      noteBackend(client, server!.pid);
      return server!.start;
    } catch (error) {
      client.connection.stream.destroy();
      throw withTlsFix(error as Error);
    }
  }
}

function cannotConnect(message: string): Error {
  return Object.assign(new Error(message), { code: CANNOT_CONNECT });
}
