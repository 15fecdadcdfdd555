import type { Problem } from '#api';
import { currentToken, session, signOut } from '../session/session.js';

/** The console is one folder below the orchestrator's root, wherever a proxy has put that. */
export const ROOT = new URL('..', location.href);

export class ApiError extends Error {
  constructor(
    /** 0 when there was no answer. */
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

/** Whether asking again cannot help. */
export const isRefusal = (error: unknown) => error instanceof ApiError && error.status >= 400 && error.status < 429;

export interface Options {
  method?: string;
  body?: unknown;
  query?: Record<string, string | number | undefined>;
  headers?: Record<string, string>;
  signal?: AbortSignal;
}

export async function request(path: string, { method, body, query = {}, headers, signal }: Options = {}) {
  const url = new URL(path, ROOT);
  for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, String(value));
  const token = currentToken();
  const response = await fetch(url, {
    method: method ?? (body === undefined ? 'GET' : 'POST'),
    headers: {
      authorization: `Bearer ${token}`,
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...headers,
    },
    body: JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new ApiError(0, 'The orchestrator does not answer. Check that it is running.');
  });
  if (response.ok) return response;

  const problem = (await response.json().catch(() => ({}))) as Partial<Problem>;
  const message = problem.detail ?? `The orchestrator answered ${response.status}`;
  if (response.status === 401 && token === currentToken()) signOut(`${message}. Sign in again.`);
  throw new ApiError(response.status, message);
}

export async function api<Answer>(path: string, options?: Options): Promise<Answer> {
  const response = await request(`api/v1/${path}`, options);
  return (response.status === 204 ? undefined : await response.json()) as Answer;
}

/** Each refusal is a row in the audit log, so a page that refreshes must not go on asking. */
const forbidden = new Set<string>();
session.subscribe(() => forbidden.clear());

/** For what only some users may see: gives nothing in place of a refusal. */
export async function ifVisible<Answer>(path: string, options: Options): Promise<Answer | undefined> {
  if (forbidden.has(path)) return undefined;
  return api<Answer>(path, options).catch((error: unknown) => {
    if (!(error instanceof ApiError && (error.status === 403 || error.status === 404))) throw error;
    if (error.status === 403) forbidden.add(path);
    return undefined;
  });
}
