import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import type { PoolConfig } from './pool-config.js';

/** After a connection was lost, and after a try that failed. */
const RECONNECT_MS = { lost: 100, failed: 1000 };
const CHECK_EVERY_MS = 2000;
const CHECK = { text: 'SELECT', query_timeout: 3000 };

export type SessionSetup = (client: pg.Client) => Promise<void>;

/**
 * One connection that listens for all of a process's channels. Hints sent while it is down are lost. It is replaced
 * when its server falls silent, which is also how the process learns of a new primary after the old one has vanished.
 */
export class NotificationListener {
  private readonly channels = new EventEmitter().setMaxListeners(0);
  private readonly closing = new AbortController();
  /** Each setup, with the connection on which it last succeeded. */
  private readonly setups = new Map<SessionSetup, pg.Client | undefined>();
  private started = false;
  /** Unset while there is no connection. */
  private client?: pg.Client;
  /** Commands on one connection take turns. */
  private commands: Promise<unknown> = Promise.resolve();

  constructor(private readonly connection: PoolConfig) {}

  listen(channel: string, onHint: (payload: string) => void): () => void {
    const isNew = this.channels.listenerCount(channel) === 0;
    this.channels.on(channel, onHint);
    if (!this.started) void this.stayConnected();
    else if (isNew && this.client) this.subscribe(this.client, channel);
    return () => this.channels.off(channel, onHint);
  }

  /** Runs `setup` on this connection and on each later one, until it succeeds there. Gives the function that ends this. */
  inEachSession(setup: SessionSetup): () => void {
    this.setups.set(setup, undefined);
    if (!this.started) void this.stayConnected();
    else if (this.client) this.setUp(this.client);
    return () => this.setups.delete(setup);
  }

  async close(): Promise<void> {
    this.closing.abort();
    await this.client?.end();
  }

  private async stayConnected(): Promise<void> {
    this.started = true;
    while (!this.closing.signal.aborted) {
      await this.listenUntilLost().catch(() => {});
      const waitMs = this.client ? RECONNECT_MS.lost : RECONNECT_MS.failed;
      this.client = undefined;
      await sleep(waitMs, undefined, { ref: false });
    }
  }

  private async listenUntilLost(): Promise<void> {
    const client = new this.connection.Client(this.connection);
    const lost = new AbortController();
    client.once('end', () => lost.abort());
    client.on('notification', ({ channel, payload }) => this.channels.emit(channel, payload ?? ''));
    try {
      this.client = await client.connect();
      for (const channel of this.channels.eventNames()) this.subscribe(client, String(channel));
      while (!this.closing.signal.aborted) {
        this.setUp(client);
        await sleep(CHECK_EVERY_MS, undefined, { ref: false, signal: lost.signal });
        await this.inTurn(() => client.query(CHECK));
      }
    } finally {
      void client.end();
    }
  }

  private subscribe(client: pg.Client, channel: string): void {
    this.inTurn(() => client.query(`LISTEN ${pg.escapeIdentifier(channel)}`)).catch(() => {});
  }

  private setUp(client: pg.Client): void {
    for (const setup of this.setups.keys()) {
      this.inTurn(async () => {
        if (this.setups.get(setup) === client) return;
        await setup(client);
        if (this.setups.has(setup)) this.setups.set(setup, client);
      }).catch(() => {});
    }
  }

  private inTurn(command: () => Promise<unknown>): Promise<unknown> {
    return (this.commands = this.commands.catch(() => {}).then(command));
  }
}
