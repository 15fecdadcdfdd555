import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import type { PoolConfig } from './pool-config.js';

const RECONNECT_MS = 1000;
const CHECK_EVERY_MS = 2000;
const CHECK = { text: 'SELECT', query_timeout: 3000 };

/**
 * One connection that listens for all of a process's channels. Hints sent while it is down are lost. It is replaced
 * when its server falls silent, which is also how the process learns of a new primary after the old one has vanished.
 */
export class NotificationListener {
  private readonly channels = new EventEmitter().setMaxListeners(0);
  private readonly closing = new AbortController();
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

  async close(): Promise<void> {
    this.closing.abort();
    await this.client?.end();
  }

  private async stayConnected(): Promise<void> {
    this.started = true;
    while (!this.closing.signal.aborted) {
      await this.listenUntilLost().catch(() => {});
      await sleep(RECONNECT_MS, undefined, { ref: false });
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
        await sleep(CHECK_EVERY_MS, undefined, { ref: false, signal: lost.signal });
        await this.send(client, CHECK);
      }
    } finally {
      this.client = undefined;
      void client.end();
    }
  }

  private subscribe(client: pg.Client, channel: string): void {
    this.send(client, { text: `LISTEN ${pg.escapeIdentifier(channel)}` }).catch(() => {});
  }

  private send(client: pg.Client, query: pg.QueryConfig): Promise<unknown> {
    return (this.commands = this.commands.catch(() => {}).then(() => client.query(query)));
  }
}
