import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { StreamResponse } from 'rookery';
import { type ScriptedModel, startScriptedModel } from 'rookery/testing';

const MODEL_MS = 50;
/** The receiver refuses one delivery in so many. */
const REFUSES_EVERY = 50;

/** What the cluster calls outside itself: a model that never gives the same answer twice, and a receiver of webhooks. */
export class Outside {
  /** For each webhook's path, its events by id, in the order in which they first came. */
  readonly pushed = new Map<string, Map<string, StreamResponse>>();
  private readonly receiver: Server;
  private deliveries = 0;

  private constructor(readonly model: ScriptedModel) {
    this.receiver = createServer((request, response) => {
      if (++this.deliveries % REFUSES_EVERY === 0) return void response.writeHead(503).end();
      json(request).then(
        (event) => {
          const events = this.pushed.get(request.url!) ?? new Map<string, StreamResponse>();
          this.pushed.set(
            request.url!,
            events.set(String(request.headers['rookery-event-id']), event as StreamResponse),
          );
          response.end();
        },
        () => response.destroy(),
      );
    });
  }

  static async start(): Promise<Outside> {
    const model = await startScriptedModel();
    model.chat = () => {
      // The model would keep every request of a long run.
      model.requests.length = 0;
      return sleep(MODEL_MS, randomUUID());
    };
    const outside = new Outside(model);
    await once(outside.receiver.listen(0, '127.0.0.1'), 'listening');
    return outside;
  }

  get receiverHost(): string {
    return `127.0.0.1:${(this.receiver.address() as AddressInfo).port}`;
  }

  async close(): Promise<void> {
    this.receiver.close().closeAllConnections();
    await this.model.close();
  }
}
