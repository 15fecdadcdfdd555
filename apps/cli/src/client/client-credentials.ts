import type { Environment } from '#config';
import { EXIT, Failure } from '../failure.js';
import { send } from './http.js';

/** A token from a deployed network, by OAuth's client credentials grant. */
export async function requestToken(url: string, env: Environment, scope?: string): Promise<string> {
  const [id, secret] = [env.ROOKERY_CLIENT_ID?.trim(), env.ROOKERY_CLIENT_SECRET?.trim()];
  if (!id || !secret) {
    throw new Failure(
      `${url} needs credentials. Set ROOKERY_CLIENT_ID and ROOKERY_CLIENT_SECRET, or ROOKERY_TOKEN.`,
      EXIT.refused,
    );
  }
  const response = await send(`${url}/oauth/token`, {
    method: 'POST',
    headers: { authorization: `Basic ${btoa(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`)}` },
    body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
  });
  const grant = (await response.json().catch(() => null)) as { access_token?: string } | null;
  if (!grant?.access_token) throw new Failure(`${response.url} gave no token. Is that a Rookery network's URL?`);
  return grant.access_token;
}
