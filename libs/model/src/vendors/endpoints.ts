import type { Settings } from '#config';

export type Vendor = NonNullable<Settings['MODEL_PROVIDER']> | 'compatible';

export interface Endpoint {
  vendor: Vendor;
  baseUrl?: string;
  apiKey?: string;
  extraBody?: Record<string, unknown>;
}

/** These vendors' OpenAI-compatible APIs lack what their own have, at the same address. */
const VENDOR_AT: Record<string, Vendor | undefined> = {
  'api.openai.com': 'openai',
  'api.anthropic.com': 'anthropic',
  'api.deepseek.com': 'deepseek',
};

function endpoint(named: Vendor | undefined, address: Omit<Endpoint, 'vendor'>): Endpoint | undefined {
  const { baseUrl, extraBody } = address;
  if (named) return { vendor: named, ...address };
  if (!baseUrl) return undefined;
  // Extra fields that come with no provider were written for the compatible API.
  return { vendor: (!extraBody && VENDOR_AT[new URL(baseUrl).host]) || 'compatible', ...address };
}

export function chatEndpoint(settings: Settings): Endpoint | undefined {
  const { MODEL_BASE_URL: baseUrl, MODEL_API_KEY: apiKey, MODEL_EXTRA_BODY: extraBody } = settings;
  return endpoint(settings.MODEL_PROVIDER, { baseUrl, apiKey, extraBody });
}

/** Unset if the fallback model is on the first one's server. */
export function fallbackEndpoint(settings: Settings): Endpoint | undefined {
  const { MODEL_FALLBACK_BASE_URL: baseUrl, MODEL_FALLBACK_API_KEY: apiKey } = settings;
  return endpoint(settings.MODEL_FALLBACK_PROVIDER, { baseUrl, apiKey });
}

export function embeddingEndpoint(settings: Settings): Endpoint | undefined {
  const { EMBEDDING_BASE_URL: baseUrl, EMBEDDING_API_KEY: apiKey } = settings;
  return endpoint(settings.EMBEDDING_PROVIDER ?? (baseUrl ? 'compatible' : undefined), { baseUrl, apiKey });
}

const LENGTH_FIELDS = ['max_tokens', 'max_completion_tokens', 'max_output_tokens'];

/** The limit on an answer's length that the extra fields set, if they do. */
export function lengthIn(body: Record<string, unknown> = {}): number | undefined {
  return LENGTH_FIELDS.map((field) => body[field]).find((value) => typeof value === 'number');
}

/** The extra fields choose the name of the length limit. Its value stays the request's, which a budget may have cut. */
export function withExtraFields(body: Record<string, unknown>, extra: Record<string, unknown>): object {
  const fields = Object.entries(extra).map(([name, value]): [string, unknown] => [
    name,
    value === null ? undefined : ((LENGTH_FIELDS.includes(name) ? lengthIn(body) : undefined) ?? value),
  ]);
  return { ...body, ...Object.fromEntries(fields) };
}
