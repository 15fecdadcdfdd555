import type { IncomingHttpHeaders } from 'node:http';
import type { Dispatcher } from 'undici';
import type { FairShare, Reservation } from '#capacity';
import { PeerError } from '#registry';
import { openForPeer, ReplyMemory } from './reply-memory.js';

export interface HttpRequest {
  url: string;
  method: Dispatcher.HttpMethod;
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
  maxBytes?: number;
  /** As in a `Delegation`. */
  memory?: Reservation;
}

export type Send = (request: HttpRequest) => Promise<HttpReply>;

export interface HttpReply extends AsyncIterable<Buffer> {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  text(): Promise<string>;
  /** Says that the rest of the body will not be read. Leaving an iteration says so too. */
  release(): void;
}

const HIGH_WATER_BYTES = 256 * 1024;
/** How long a response that its reader has left may take to end, so that its connection can be used again. */
const LINGER_MS = 1000;

/** Makes one HTTP request, and follows no redirect. It and its body fail with a `PeerError`. */
export function sendRequest(dispatcher: Dispatcher, budget: FairShare, request: HttpRequest): Promise<HttpReply> {
  const { origin, pathname, search } = new URL(request.url);
  const { method, headers, body, signal } = request;
  return new Promise((resolve, reject) => {
    const memory = request.memory ?? openForPeer(budget, origin);
    const handler = new ReplyHandler(request, memory, resolve, reject);
    if (signal.aborted) return handler.handleEvent();
    signal.addEventListener('abort', handler);
    // The signal is the only clock: an agent may think in silence for as long as the call allows.
    const options = { origin, path: pathname + search, method, headers, body, headersTimeout: 0, bodyTimeout: 0 };
    dispatcher.dispatch(options, handler);
  });
}

/** undici's handler interface, because it alone tells whether a failed request was ever written to a socket. */
class ReplyHandler implements Dispatcher.DispatchHandler, HttpReply {
  status = 0;
  headers: IncomingHttpHeaders = {};
  private controller?: Dispatcher.DispatchController;
  private chunks: Buffer[] = [];
  private unreadBytes = 0;
  private totalBytes = 0;
  private outcome?: 'ended' | PeerError;
  private wakeReader?: () => void;
  private lingering?: NodeJS.Timeout;

  constructor(
    private readonly request: HttpRequest,
    private readonly memory: Reservation,
    private readonly resolve: (reply: HttpReply) => void,
    private readonly reject: (error: PeerError) => void,
  ) {}

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    const memory = new ReplyMemory(this.memory, String(this.headers['content-type']).startsWith('text/event-stream'));
    try {
      for (;;) {
        if (this.chunks.length > 0) {
          for (const chunk of this.take()) {
            const room = memory.charge(chunk, this.request.signal);
            if (room) await room;
            yield chunk;
          }
        } else if (this.outcome === 'ended') return;
        else if (this.outcome) throw this.outcome;
        else await new Promise<void>((wake) => (this.wakeReader = wake));
      }
    } finally {
      if (!this.request.memory) this.memory.release();
      this.release();
    }
  }

  release(): void {
    if (this.outcome) return;
    this.request.signal.removeEventListener('abort', this);
    this.lingering ??= setTimeout(() => this.abort(new Error('nobody reads the response')), LINGER_MS).unref();
  }

  async text(): Promise<string> {
    const chunks: Buffer[] = [];
    for await (const chunk of this) chunks.push(chunk);
    return new TextDecoder().decode(Buffer.concat(chunks));
  }

  /** The signal's listener. */
  handleEvent(): void {
    const timedOut = (this.request.signal.reason as Error | undefined)?.name === 'TimeoutError';
    this.abort(new Error(timedOut ? 'no answer in time' : 'the request was abandoned'));
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.controller = controller;
    if (this.outcome instanceof PeerError) controller.abort(this.outcome);
  }

  onResponseStart(_: Dispatcher.DispatchController, status: number, headers: IncomingHttpHeaders): void {
    if (status < 200) return;
    this.status = status;
    this.headers = headers;
    this.resolve(this);
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.totalBytes += chunk.length;
    if (this.totalBytes > (this.request.maxBytes ?? Infinity)) {
      return this.abort(new Error(`the response is larger than ${this.request.maxBytes} bytes`));
    }
    this.chunks.push(chunk);
    this.unreadBytes += chunk.length;
    if (this.unreadBytes > HIGH_WATER_BYTES) controller.pause();
    this.wakeReader?.();
  }

  onResponseEnd(): void {
    this.settle('ended');
  }

  onResponseError(_: Dispatcher.DispatchController | undefined, error: NodeJS.ErrnoException): void {
    const reason = error.message || error.code;
    this.settle(
      this.controller
        ? new PeerError('broken', `The exchange failed: ${reason}`)
        : new PeerError('unreachable', `Could not connect: ${reason}`),
    );
  }

  private take(): Buffer[] {
    const { chunks } = this;
    this.chunks = [];
    this.unreadBytes = 0;
    if (!this.outcome) this.controller?.resume();
    return chunks;
  }

  private abort(reason: Error): void {
    if (this.outcome) return;
    this.onResponseError(this.controller, reason);
    this.controller?.abort(reason);
  }

  private settle(outcome: 'ended' | PeerError): void {
    if (this.outcome) return;
    this.outcome = outcome;
    clearTimeout(this.lingering);
    this.request.signal.removeEventListener('abort', this);
    if (outcome !== 'ended') this.reject(outcome);
    this.wakeReader?.();
  }
}
