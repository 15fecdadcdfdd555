import { clientTls } from '#auth/secrets';
import { readEnvironment } from '#config';
import { RookeryError } from '#rest-client';
import { localSettings } from '../local-settings.js';

/** The CLI trusts the authority, and presents the certificate, that an app with the same settings would. */
export async function fetchFor(url: string): Promise<(url: string, init: RequestInit) => Promise<Response>> {
  const env = readEnvironment();
  if (!url.startsWith('https:') || !(env.TLS_CA_FILE || env.TLS_CERT_FILE)) return fetch;
  const { Agent } = await import('undici');
  const tls: object = { dispatcher: new Agent({ connect: clientTls(localSettings(env)) }) };
  return (url, init) => fetch(url, { ...init, ...tls });
}

/** A request outside the REST API, such as for a token. Gives a successful response. */
export async function send(url: string, init: RequestInit): Promise<Response> {
  const fetch = await fetchFor(url);
  const response = await fetch(url, { ...init, redirect: 'manual' }).catch((error: unknown) => {
    throw RookeryError.unreachable(url, error);
  });
  if (!response.ok) throw await RookeryError.of(response);
  return response;
}
