import { createSecureContext } from 'node:tls';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Agent } from 'undici';
import { clientTls } from '#auth';
import { memoryBudgetOf } from '#capacity';
import { Settings } from '#config';
import { type Send, sendRequest } from './http-request.js';

/** Kept-alive connections to the network's own apps. */
@Injectable()
export class NetworkClient implements OnApplicationShutdown {
  private readonly dispatcher: Agent;

  constructor(private readonly settings: Settings) {
    // Made once, or each connection would parse every public authority's certificate again.
    const secureContext = createSecureContext(clientTls(settings));
    this.dispatcher = new Agent({ connect: { timeout: settings.CONNECT_TIMEOUT, secureContext } });
  }

  readonly send: Send = (request) => sendRequest(this.dispatcher, memoryBudgetOf(this.settings), request);

  async onApplicationShutdown(): Promise<void> {
    await this.dispatcher.destroy();
  }
}
