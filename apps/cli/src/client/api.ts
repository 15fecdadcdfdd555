import { Readable } from 'node:stream';
import type { Page } from '#api';
import { jsonOf, send } from './http.js';

export type Query = Record<string, string | number | boolean | undefined>;

export interface RequestOptions {
  query?: Query;
  /** Sent as JSON, or as it is if it is bytes or a stream. */
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

/** Builds a path in which each value stays one segment, whatever it holds: path`/runs/${id}`. */
export function path(texts: TemplateStringsArray, ...values: string[]): string {
  return String.raw(texts, ...values.map(encodeURIComponent));
}

/** The orchestrator's REST API. Paths are relative to `/api/v1`. */
export class Api {
  constructor(
    readonly url: string,
    readonly token: () => Promise<string>,
  ) {}

  get<Answer>(path: string, query?: Query): Promise<Answer> {
    return this.json('GET', path, { query });
  }

  post<Answer>(path: string, body: unknown = {}): Promise<Answer> {
    return this.json('POST', path, { body });
  }

  async json<Answer>(method: string, path: string, options?: RequestOptions): Promise<Answer> {
    return jsonOf(await this.request(method, path, options));
  }

  /** Follows a list's cursor until it ends or `limit` items are read. */
  async list<Item>(path: string, query: Query = {}, limit = Infinity): Promise<Item[]> {
    const items: Item[] = [];
    let cursor: string | undefined;
    do {
      const page = await this.get<Page<Item>>(path, { ...query, cursor });
      items.push(...page.items);
      cursor = page.nextCursor ?? undefined;
    } while (cursor && items.length < limit);
    return items.slice(0, limit);
  }

  async request(
    method: string,
    path: string,
    { query = {}, body, headers, signal }: RequestOptions = {},
  ): Promise<Response> {
    const url = new URL(`${this.url}/api/v1${path}`);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, `${value}`);
    const type: Record<string, string> = body === undefined ? {} : { 'content-type': 'application/json' };
    return send(url.href, {
      method,
      signal,
      headers: { authorization: `Bearer ${await this.token()}`, ...type, ...headers },
      body: body instanceof Uint8Array || body instanceof Readable ? body : JSON.stringify(body),
      duplex: 'half',
    });
  }
}
