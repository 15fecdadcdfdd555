import { Readable } from 'node:stream';
import type { Problem } from '#api';
import { clientTls } from '#auth/secrets';
import { readEnvironment } from '#config';
import { EXIT, Failure } from '../failure.js';
import { localSettings } from '../local-settings.js';

/** An RFC 9457 problem document, or an OAuth error. */
type Refusal = Partial<Problem & { error: string; error_description: string }>;

const ADVICE: Record<number, [advice: string, exitCode: number]> = {
  401: ['Check ROOKERY_TOKEN, or ROOKERY_CLIENT_ID and ROOKERY_CLIENT_SECRET.', EXIT.refused],
  403: ['Use a token that has the scope.', EXIT.refused],
  429: ['Try again in a moment.', EXIT.unreachable],
  503: ['Try again in a moment, or run `rookery doctor`.', EXIT.unreachable],
};

/** Gives a successful response. Anything else becomes a `Failure` in the server's own words. */
export async function send(url: string, init: RequestInit): Promise<Response> {
  // In any other mode, `fetch` keeps all of a streamed body in case it has to send it again.
  const redirect = init.body instanceof Readable ? 'error' : 'manual';
  const response = await fetch(url, { ...init, ...(await tlsFor(url)), redirect }).catch((error: unknown) => {
    throw init.signal?.aborted ? error : unreachable(url, error);
  });
  if (response.ok) return response;
  const problem = (await response.json().catch(() => ({}))) as Refusal | null;
  const reason = problem?.detail ?? problem?.error_description ?? problem?.title ?? problem?.error;
  const [advice, exitCode] = ADVICE[response.status] ?? [];
  const fallback = `${url} answered ${response.status} ${response.statusText}. Is that a Rookery network's URL?`;
  throw new Failure([typeof reason === 'string' ? reason : fallback, advice].filter(Boolean).join('\n'), exitCode);
}

/** The CLI trusts the authority, and presents the certificate, that an app with the same settings would. */
async function tlsFor(url: string): Promise<object> {
  const env = readEnvironment();
  if (!url.startsWith('https:') || !(env.TLS_CA_FILE || env.TLS_CERT_FILE)) return {};
  const { Agent } = await import('undici');
  return { dispatcher: new Agent({ connect: clientTls(localSettings(env)) }) };
}

export async function jsonOf<Answer>(response: Response): Promise<Answer> {
  try {
    return (await response.json()) as Answer;
  } catch {
    throw new Failure(`${response.url} did not answer with JSON. Is that a Rookery network's URL?`);
  }
}

export function unreachable(url: string, error: unknown): Failure {
  const { cause = error } = error as Error;
  const reason = (cause as NodeJS.ErrnoException).code ?? (cause as Error).message;
  return new Failure(`Cannot reach ${new URL(url).origin} (${reason}). Is the network running?`, EXIT.unreachable);
}
