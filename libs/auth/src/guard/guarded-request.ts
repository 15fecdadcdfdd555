import type { IncomingHttpHeaders } from 'node:http';
import type { Metadata } from '@grpc/grpc-js';
import type { ExecutionContext } from '@nestjs/common';
import type { Caller } from '../caller.js';

const CALLER = Symbol('caller');

/** What Fastify's and Express's requests have in common. */
interface NodeRequest {
  headers: IncomingHttpHeaders;
  params?: { agent?: string };
  ip?: string;
}

/** The guard's view of a call, over HTTP or gRPC. */
export interface GuardedRequest {
  header(name: string): string | undefined;
  /** The agent that the call names, if it names one. */
  agent(): string | undefined;
  address(): string;
  setHeader(name: string, value: string): void;
  forPassport(): [request: { headers: IncomingHttpHeaders }, response?: unknown];
}

class HttpRequest implements GuardedRequest {
  private readonly request: NodeRequest;

  constructor(private readonly context: ExecutionContext) {
    this.request = context.getArgByIndex(0);
  }

  header(name: string): string | undefined {
    return this.request.headers[name]?.toString();
  }

  agent(): string | undefined {
    return this.request.params?.agent;
  }

  address(): string {
    return this.request.ip ?? '';
  }

  setHeader(name: string, value: string): void {
    this.context.getArgByIndex<{ header(name: string, value: string): void }>(1).header(name, value);
  }

  forPassport(): [NodeRequest, unknown] {
    const response = this.context.getArgByIndex<{ raw?: unknown }>(1);
    return [this.request, response.raw ?? response];
  }
}

class GrpcRequest implements GuardedRequest {
  constructor(
    private readonly context: ExecutionContext,
    private readonly hosted: readonly string[],
  ) {}

  header(name: string): string | undefined {
    return this.context.getArgByIndex<Metadata>(1).get(name)[0]?.toString();
  }

  agent(): string | undefined {
    const { tenant } = this.context.getArgByIndex<{ tenant?: string }>(0);
    return tenant || (this.hosted.length === 1 ? this.hosted[0] : undefined);
  }

  address(): string {
    return this.context.getArgByIndex<{ getPeer(): string }>(2).getPeer().replace(/:\d+$/, '');
  }

  /** The binding words a refusal as a status. */
  setHeader(): void {}

  /** gRPC's metadata are its HTTP/2 headers. */
  forPassport(): [NodeRequest] {
    return [{ headers: this.context.getArgByIndex<Metadata>(1).getMap() as IncomingHttpHeaders }];
  }
}

export function requestOf(context: ExecutionContext, hosted: readonly string[]): GuardedRequest {
  return context.getType() === 'http' ? new HttpRequest(context) : new GrpcRequest(context, hosted);
}

/** The object that carries the caller to the handler: the HTTP request, or the gRPC metadata. */
export function carrierOf(context: ExecutionContext): { [CALLER]?: Caller } {
  return context.getArgByIndex(context.getType() === 'http' ? 0 : 1);
}

export function admit(context: ExecutionContext, caller: Caller): void {
  carrierOf(context)[CALLER] = caller;
}

export function isAdmitted(context: ExecutionContext): boolean {
  return carrierOf(context)[CALLER] !== undefined;
}

/** The caller of an HTTP request, or of a gRPC call given its metadata. */
export function callerOf(request: object): Caller {
  const caller = (request as { [CALLER]?: Caller })[CALLER];
  if (!caller) throw new Error('This route has no caller: it needs @RequireScopes()');
  return caller;
}
