import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { VERSION_HEADER } from '../negotiation.js';
import type { Refusal } from '../refusal.js';

/** What Fastify's and Express's requests have in common. Express's is itself Node's, and Fastify's has it in `raw`. */
export interface HttpRequest {
  method: string;
  headers: IncomingHttpHeaders;
  params: { agent?: string; '*'?: string; operation?: string[] };
  query: Record<string, unknown>;
  raw?: IncomingMessage;
}

export interface HttpResponse {
  status(code: number): this;
  header(name: string, value: string): this;
  getHeaders(): OutgoingHttpHeaders;
  send(body?: string): unknown;
  raw?: ServerResponse;
  hijack?(): unknown;
}

export function rawRequest(request: HttpRequest): IncomingMessage {
  return request.raw ?? (request as unknown as IncomingMessage);
}

export function rawResponse(response: Pick<HttpResponse, 'raw'>): ServerResponse {
  return response.raw ?? (response as unknown as ServerResponse);
}

export function headerOf(request: HttpRequest, name: string): string | undefined {
  return request.headers[name]?.toString();
}

export function requestedVersion(request: HttpRequest): string | undefined {
  const inQuery = request.query['A2A-Version'] ?? request.query[VERSION_HEADER];
  return headerOf(request, VERSION_HEADER) ?? (typeof inQuery === 'string' ? inQuery : undefined);
}

export function sendJson(response: HttpResponse, status: number, body: unknown, mediaType = 'application/json'): void {
  response.status(status).header('content-type', mediaType).send(JSON.stringify(body));
}

/** How one binding wraps what it says in answer to one request. */
export interface Envelope {
  mediaType: string;
  result(result: unknown): unknown;
  error(refusal: Refusal): unknown;
  status(refusal: Refusal): number;
}

export function sendRefusal(response: HttpResponse, envelope: Envelope, refusal: Refusal): void {
  // The guard may have set a more precise one.
  const set = response.getHeaders();
  for (const [name, value] of Object.entries(refusal.headers)) if (!set[name]) response.header(name, value);
  sendJson(response, envelope.status(refusal), envelope.error(refusal), envelope.mediaType);
}
