import { maxHeaderSize } from 'node:http';
import type { DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { applyBrowserPolicy, serverTls } from '#auth';
import { internalUrl, type Settings } from '#config';
import { Scheduler } from '#runtime';
import { createLogger } from '#telemetry';
import { connectGrpc } from '../bindings/grpc/server.js';
import { Registration } from '../discovery/registration.js';
import { serveApiDocs } from './api-docs.js';
import { MetricsServer } from './metrics-server.js';

/** How long requests that are still open get, once the tasks have been drained. */
const LAST_RESPONSES_MS = 2000;
/** With Node's 511, the clients of a replica that died would be reset when they all came here at once. */
const LISTEN_BACKLOG = 8192;

/** An app that is listening on its three ports. */
export class RunningApp {
  private closed?: Promise<void>;

  private constructor(
    readonly nest: NestFastifyApplication,
    readonly url: string,
  ) {}

  static async start(name: string, module: DynamicModule, settings: Settings): Promise<RunningApp> {
    const https = serverTls(settings);
    // While it drains, a replica goes on answering: it queues new tasks for the others.
    const options = {
      bodyLimit: settings.MAX_REQUEST_BYTES,
      return503OnClosing: false,
      // A parameter that is too long is left to its route, which can say why.
      routerOptions: { ignoreTrailingSlash: true, maxParamLength: maxHeaderSize },
    };
    const adapter = https ? new FastifyAdapter({ ...options, https }) : new FastifyAdapter(options);
    applyBrowserPolicy(adapter.getInstance(), settings);
    const nest = await NestFactory.create<NestFastifyApplication>(module, adapter, {
      logger: createLogger(settings),
      abortOnError: false,
    });
    try {
      serveApiDocs(nest, name);
      connectGrpc(nest);
      await nest.init();
      await nest.get(MetricsServer).listen();
      await nest.startAllMicroservices();
      await nest.listen({ port: settings.PORT, host: settings.HOST, backlog: LISTEN_BACKLOG });
    } catch (error) {
      await nest.close();
      throw error;
    }
    return new RunningApp(nest, internalUrl(settings));
  }

  /** Resolves when the orchestrator has accepted the app's agents, or at once if there is none. */
  get registered(): Promise<void> {
    return this.nest.get(Registration).accepted;
  }

  /** Stops being ready, lets running tasks finish, hands over the rest, and only then closes its ports. */
  close(): Promise<void> {
    return (this.closed ??= this.shutDown());
  }

  private async shutDown(): Promise<void> {
    await Promise.all([this.nest.get(Registration).withdraw(), this.nest.get(Scheduler).drain()]);
    const server = this.nest.getHttpServer();
    // A connection that was busy when the port closed would otherwise stay open, idle, until its client left.
    const sweep = setInterval(() => server.closeIdleConnections(), 20);
    const cut = setTimeout(() => server.closeAllConnections(), LAST_RESPONSES_MS);
    await this.nest.close().finally(() => {
      clearInterval(sweep);
      clearTimeout(cut);
    });
  }
}
