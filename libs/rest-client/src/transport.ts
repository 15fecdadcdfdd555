import type { Page } from '#api';
import { RookeryError } from './rookery-error.js';

export interface ClientOptions {
  /** The orchestrator's URL, without `/api/v1`. */
  url: string;
  /** A function is called for the first request, and again whenever its token is refused, with that token. */
  token: string | ((refused?: string) => string | Promise<string>);
  /** How often a request that is safe to repeat is sent again. The default is 3. */
  retries?: number;
  fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

export type Query = Record<string, string | number | boolean | undefined>;

export interface CallOptions {
  signal?: AbortSignal;
  /** Makes a later call with the same request give the same run. By default each call has a new one. */
  idempotencyKey?: string;
}

export interface RequestOptions extends CallOptions {
  query?: Query;
  /** Sent as JSON, or as it is if it is bytes or a `Blob`. */
  body?: unknown;
  headers?: Record<string, string>;
  /** Whether sending it twice does no harm. By default: unless it is a POST with no idempotency key. */
  repeatable?: boolean;
}

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;

/** Builds a path in which each value stays one segment: path`/runs/${id}`. */
export function path(texts: TemplateStringsArray, ...values: (string | number)[]): string {
  const stray = values.find((value) => /^\.{0,2}$/.test(String(value)));
  if (stray !== undefined) throw new RookeryError(`"${stray}" is no name or id`, 400);
  return String.raw(texts, ...values.map(encodeURIComponent));
}

/** A random key. Browsers offer `randomUUID` only over HTTPS. */
export function newKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('');
}

export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    };
    const timer = setTimeout(end, signal?.aborted ? 0 : ms);
    signal?.addEventListener('abort', end);
  });
}

/** Requests to any route, by its path below `/api/v1`. */
export class Transport {
  readonly url: string;
  private token?: Promise<string>;

  constructor(private readonly options: ClientOptions) {
    this.url = options.url.replace(/\/+$/, '');
  }

  get<Answer>(path: string, query?: Query, options?: CallOptions): Promise<Answer> {
    return this.json('GET', path, { ...options, query });
  }

  post<Answer>(path: string, body: unknown = {}, options?: RequestOptions): Promise<Answer> {
    return this.json('POST', path, { ...options, body });
  }

  /** An answer that breaks off counts as none, and so may be retried. */
  json<Answer>(method: string, path: string, options: RequestOptions = {}): Promise<Answer> {
    return this.exchange(method, path, options, async (response) => {
      const text = await response.text().catch((error: unknown) => this.lost(error, options.signal));
      try {
        return (text === '' ? undefined : JSON.parse(text)) as Answer;
      } catch {
        throw new RookeryError(
          `${response.url} did not answer with JSON. Is that a Rookery network's URL?`,
          response.status,
        );
      }
    });
  }

  /** Gives a successful response, with its body unread. */
  request(method: string, path: string, options: RequestOptions = {}): Promise<Response> {
    return this.exchange(method, path, options, async (response) => response);
  }

  /** Follows a list's cursor until it ends or `limit` items are read. */
  async list<Item>(path: string, query: Query = {}, limit = Infinity, options?: CallOptions): Promise<Item[]> {
    const items: Item[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.get<Page<Item>>(path, { ...query, cursor }, options);
      items.push(...page.items);
      cursor = page.nextCursor ?? undefined;
    } while (cursor && items.length < limit);
    return items.slice(0, limit);
  }

  private async exchange<Answer>(
    method: string,
    path: string,
    options: RequestOptions,
    read: (response: Response) => Promise<Answer>,
  ): Promise<Answer> {
    const { signal, idempotencyKey, repeatable = method !== 'POST' || idempotencyKey !== undefined } = options;
    let mayHaveActed = false;
    for (let retry = 0; ; retry++) {
      let response: Response | undefined;
      try {
        response = await this.authorized((token) => this.send(method, path, options, token));
        // The try whose answer was lost has deleted it.
        if (mayHaveActed && method === 'DELETE' && response.status === 404)
          response = new Response(null, { status: 204 });
        if (!response.ok) throw await RookeryError.of(response);
        return await read(response);
      } catch (error) {
        if (!(error instanceof RookeryError && error.isTransient) || retry >= (this.options.retries ?? 3)) throw error;
        // A rate limit refuses a request before anything is done.
        mayHaveActed ||= error.status !== 429;
        const waitMs = Number(response?.headers.get('retry-after')) * 1000 || FIRST_PAUSE_MS * 2 ** retry;
        if ((mayHaveActed && !repeatable) || waitMs > LONGEST_PAUSE_MS) throw error;
        await pause(waitMs * (1 + Math.random() / 4), signal);
      }
    }
  }

  /** Requests that are refused together share one renewal. */
  private async authorized(send: (token: string) => Promise<Response>): Promise<Response> {
    const held = this.token ?? this.renew();
    const token = await held;
    const response = await send(token);
    if (response.status !== 401) return response;
    const renewed = await (this.token && this.token !== held ? this.token : this.renew(token));
    if (renewed === token) return response;
    await response.body?.cancel();
    return send(renewed);
  }

  private renew(refused?: string): Promise<string> {
    const { token } = this.options;
    this.token = Promise.resolve(typeof token === 'string' ? token : token(refused)).catch((error: unknown) => {
      this.token = undefined;
      throw error;
    });
    return this.token;
  }

  private send(method: string, path: string, options: RequestOptions, token: string): Promise<Response> {
    const { query = {}, body, idempotencyKey, signal } = options;
    const url = new URL(`${this.url}/api/v1${path}`);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, `${value}`);
    // `fetch` would refuse it too, but with the token in its message.
    if (!/^[!-~]*$/.test(token)) throw new RookeryError('The token holds characters that no token has', 401);
    const isRaw = body instanceof Uint8Array || body instanceof Blob;
    const headers = {
      authorization: `Bearer ${token}`,
      ...(body !== undefined && !isRaw && { 'content-type': 'application/json' }),
      ...(idempotencyKey !== undefined && { 'idempotency-key': idempotencyKey }),
      ...options.headers,
    };
    // In any other mode, Node keeps all of a file in case it has to send it again.
    const redirect = body instanceof Blob ? 'error' : 'manual';
    const init = { method, headers, signal, redirect, body: isRaw ? (body as Blob) : JSON.stringify(body) } as const;
    return (this.options.fetch ?? fetch)(url.href, init).catch((error: unknown) => this.lost(error, signal));
  }

  private lost(error: unknown, signal?: AbortSignal): never {
    throw signal?.aborted ? error : RookeryError.unreachable(this.url, error);
  }
}
