import type { APICallError } from '@ai-sdk/provider';
import { ModelError } from '../contract/model-error.js';

/** What a provider throws, or puts in a stream. Only an `APICallError` has more than a message. */
export type VendorError = Partial<APICallError>;

const LONGEST_REASON = 1000;
const LONGEST_PAUSE_MS = 60_000;
const FIRST_PAUSE_MS = 250;
const HINTS: Record<number, string> = {
  401: ': check the API key',
  404: ': check the base URL and the name of the model',
};

export function modelErrorOf(error: unknown, apiKey?: string): ModelError {
  if (error instanceof ModelError) return error;
  const { statusCode = 0, message, responseBody, data, name, cause } = (error ?? {}) as VendorError;
  const refused = statusCode >= 300;
  // These quote the answer, which may be a user's content.
  const quotes = name === 'AI_TypeValidationError' || name === 'AI_JSONParseError';
  const said = quotes ? 'Its answer is not in the form of this API' : (refused && !data && responseBody) || message;
  const detail = !refused && !quotes && (cause as NodeJS.ErrnoException | undefined)?.code;
  const reason = `${said ?? JSON.stringify(error)}${detail ? ` (${detail})` : ''}`;
  return new ModelError(
    refused
      ? `The model server answered ${statusCode}${HINTS[statusCode] ?? ''}`
      : 'The model server could not be reached, or its answer could not be read',
    (apiKey ? reason.replaceAll(apiKey, '[key]') : reason).slice(0, LONGEST_REASON),
  );
}

/** How long to wait before the next try, after `tries` of them. Undefined if another would not help. */
export function pauseAfter(error: unknown, tries: number): number | undefined {
  const { isRetryable, responseHeaders: headers = {} } = (error ?? {}) as VendorError;
  if (!isRetryable || headers['x-should-retry'] === 'false') return undefined;
  const after = headers['retry-after'] ?? '';
  const asked = [
    parseFloat(headers['retry-after-ms'] ?? ''),
    after ? Number(after) * 1000 : NaN,
    Date.parse(after) - Date.now(),
  ];
  const pause = asked.find((ms) => ms >= 0) ?? FIRST_PAUSE_MS * 2 ** (tries - 1) * (1 + Math.random());
  return pause <= LONGEST_PAUSE_MS ? pause : undefined;
}
