import { EventEmitter } from 'node:events';
import pg from 'pg';

const RECONNECT_MS = 1000;

/** One connection that listens for all of a process's channels. Hints sent while it is down are lost. */
export class NotificationListener {
  private readonly channels = new EventEmitter().setMaxListeners(0);
  private client?: pg.Client;
  /** Commands on one connection take turns. */
  private commands: Promise<unknown> = Promise.resolve();
  private retry?: NodeJS.Timeout;
  private closed = false;

  constructor(private readonly connection: pg.ClientConfig) {}

  listen(channel: string, onHint: (payload: string) => void): () => void {
    const isNew = this.channels.listenerCount(channel) === 0;
    this.channels.on(channel, onHint);
    if (!this.client) this.connect();
    else if (isNew) this.subscribe(this.client, channel);
    return () => this.channels.off(channel, onHint);
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.retry);
    await this.client?.end();
  }

  private connect(): void {
    if (this.closed) return;
    const client = (this.client = new pg.Client(this.connection));
    client.on('notification', ({ channel, payload }) => this.channels.emit(channel, payload ?? ''));
    client.on('error', () => {});
    client.once('end', () => {
      if (!this.closed) this.retry = setTimeout(() => this.connect(), RECONNECT_MS).unref();
    });
    this.commands = client.connect().catch(() => {});
    for (const channel of this.channels.eventNames()) this.subscribe(client, String(channel));
  }

  private subscribe(client: pg.Client, channel: string): void {
    this.commands = this.commands.then(() => client.query(`LISTEN ${pg.escapeIdentifier(channel)}`)).catch(() => {});
  }
}
