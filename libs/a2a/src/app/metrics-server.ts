import { once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Settings } from '#config';
import { Metrics } from '#telemetry';
import { Health, OK } from './health.js';

/** A port that no Ingress exposes. It has the probes too, since a kubelet has no certificate for mutual TLS. */
@Injectable()
export class MetricsServer implements OnApplicationShutdown {
  private readonly server: Server = createServer((request, response) => {
    this.answer(request.url?.split('?')[0], response).catch(() => response.writeHead(500).end());
  });

  constructor(
    private readonly metrics: Metrics,
    private readonly health: Health,
    private readonly settings: Settings,
  ) {}

  async listen(): Promise<void> {
    await once(this.server.listen(this.settings.PORT + 2, this.settings.HOST), 'listening');
  }

  onApplicationShutdown(): void {
    this.server.close().closeAllConnections();
  }

  private async answer(path: string | undefined, response: ServerResponse): Promise<void> {
    if (path === '/metrics') {
      const text = await this.metrics.scrape();
      response.writeHead(200, { 'content-type': this.metrics.contentType }).end(text);
    } else if (path === '/health/live' || path === '/health/ready') {
      const { code, body } = path === '/health/live' ? OK : await this.health.ready();
      response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    } else {
      response.writeHead(404).end();
    }
  }
}
