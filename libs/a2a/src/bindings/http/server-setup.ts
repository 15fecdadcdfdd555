import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { AgentCatalog } from '#runtime';
import { AgentAddresses } from '../../cards/agent-addresses.js';
import { setBodyAside, setBodyAsideHook, UNREAD } from './body.js';

export const AGENT_ROUTE = 'agents/:agent';
export const OPERATION_ROUTE = `${AGENT_ROUTE}/*operation`;
export const CALLBACK_ROUTE = `${AGENT_ROUTE}/callbacks/:token`;

interface Express {
  use(path: string, handler: (request: ExpressRequest, response: unknown, next: () => void) => void): void;
}
type ExpressRequest = IncomingMessage & { baseUrl: string; params: { agent: string } };

/** Readies Fastify or Express for the agents' routes, and leaves the app's other routes as they are. */
@Injectable()
export class ServerSetup {
  constructor(
    host: HttpAdapterHost,
    private readonly catalog: AgentCatalog,
    private readonly addresses: AgentAddresses,
  ) {
    // Nest installs parsers and routes before any lifecycle hook runs. An app without HTTP has no adapter.
    host.init$.subscribe(() => {
      if (host.httpAdapter?.getType() === 'fastify') this.setUpFastify(host.httpAdapter.getInstance());
      if (host.httpAdapter?.getType() === 'express') this.setUpExpress(host.httpAdapter.getInstance());
    });
  }

  private setUpFastify(fastify: FastifyInstance): void {
    fastify.addContentTypeParser(UNREAD, (_request, _payload, done) => done(null));
    fastify.addHook('onRoute', (route) => {
      if (![AGENT_ROUTE, OPERATION_ROUTE, CALLBACK_ROUTE].some((ours) => route.url.endsWith(ours))) return;
      // Express needs its wildcards named, and Fastify needs them bare.
      route.url = route.url.replace('*operation', '*');
      route.onRequest = [route.onRequest ?? [], setBodyAsideHook].flat();
    });
  }

  private setUpExpress(express: Express): void {
    express.use(`{/*prefix}/${AGENT_ROUTE}`, ({ baseUrl, params, headers }, _response, next) => {
      const isOurs = decodeURIComponent(baseUrl).toLowerCase() === this.addresses.pathOf(params.agent).toLowerCase();
      if (isOurs && this.catalog.find(params.agent)) setBodyAside(headers);
      next();
    });
  }
}
