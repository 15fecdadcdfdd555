import type { OpenAI } from 'openai';
import type { RequestInit } from 'undici';
import type { Metrics } from '#telemetry';
import { ModelError } from './model-error.js';
import { type ModelRequest, Observation } from './observation.js';

export interface ServerAddress {
  baseUrl: string | undefined;
  apiKey: string | undefined;
  connectTimeoutMs: number;
}

/** One request's client, bound, and way of wording what went wrong. */
export interface Exchange {
  client: OpenAI;
  options: { signal: AbortSignal; timeout: number };
  /** To be ended with the request. */
  observation: Observation;
  /** The caller's own abort stays what it was. Everything else becomes a `ModelError`. */
  explain(error: unknown): unknown;
}

/** An OpenAI-compatible server. Its client is loaded on first use, so that an app with no model never pays for it. */
export class ModelServer {
  private client?: Promise<OpenAI>;

  constructor(
    private readonly address: ServerAddress,
    private readonly metrics?: Metrics,
  ) {}

  get configured(): boolean {
    return this.address.baseUrl !== undefined;
  }

  async begin(request: ModelRequest): Promise<Exchange> {
    const { timeoutMs, signal } = request;
    if (!this.configured) throw new ModelError('No model is configured');
    const client = await (this.client ??= connect(this.address));
    // The client's own timeout ends with the headers. This one covers a streamed body too.
    const timeout = AbortSignal.timeout(timeoutMs);
    const observation = new Observation(request, this.metrics);
    return {
      client,
      observation,
      options: { signal: signal ? AbortSignal.any([signal, timeout]) : timeout, timeout: timeoutMs },
      explain(error) {
        observation.outcome = signal?.aborted ? 'aborted' : 'error';
        if (signal?.aborted) return signal.reason;
        if (timeout.aborted) return new ModelError(`The model did not answer within ${timeoutMs / 1000} s`);
        return error instanceof ModelError ? error : new ModelError(describe(error), { cause: error });
      },
    };
  }
}

async function connect({ baseUrl, apiKey, connectTimeoutMs }: ServerAddress): Promise<OpenAI> {
  const [{ OpenAI }, { Agent, fetch }] = await Promise.all([import('openai'), import('undici')]);
  // A model may think in silence for longer than undici's five minutes.
  const dispatcher = new Agent({ connectTimeout: connectTimeoutMs, headersTimeout: 0, bodyTimeout: 0 });
  return new OpenAI({
    baseURL: baseUrl,
    // Each is given, or the client would send this server the OPENAI_* credentials of the environment.
    apiKey: apiKey ?? 'none',
    adminAPIKey: null,
    organization: null,
    project: null,
    defaultHeaders: apiKey ? {} : { Authorization: null },
    maxRetries: 1,
    fetch: (url, init) => fetch(url as string, { ...(init as RequestInit), dispatcher }) as Promise<Response>,
  });
}

function describe(error: unknown): string {
  const status = (error as { status?: number } | undefined)?.status;
  if (status === undefined) return 'The model server could not be reached, or its answer could not be read';
  const hint = { 401: ': check the API key', 404: ': check the base URL and the name of the model' }[status] ?? '';
  return `The model server answered ${status}${hint}`;
}
