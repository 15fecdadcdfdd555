import { issueToken } from '#auth/secrets';
import { type Environment, httpUrl, readEnvironment } from '#config';
import { Home } from '#local';
import { type ClientOptions, RookeryClient } from '#rest-client';
import { EXIT, Failure } from '../failure.js';
import type { ConnectionOptions } from '../options.js';
import { requestToken } from './client-credentials.js';
import { fetchFor } from './http.js';

/** The API of the network that the options and the environment name, or else of the local one. */
export async function connect(options: ConnectionOptions, env = readEnvironment()): Promise<RookeryClient> {
  const home = Home.find(env);
  const local = await home.network();
  const url = remoteUrl(options, env) ?? local?.url;
  if (!url) {
    throw new Failure(
      `No local network is running from ${home.folder}. Start one with \`rookery up\`, or pass --url.`,
      EXIT.unreachable,
    );
  }
  const fetch = await fetchFor(url);
  const client = (token: ClientOptions['token']) => new RookeryClient({ url, token, fetch, retries: 2 });
  const given = env.ROOKERY_TOKEN?.trim();
  if (given) return client(async () => checked(given));
  // The local user's token has every scope, so it goes to the local network and nowhere else.
  if (url === local?.url && !env.ROOKERY_CLIENT_ID) return client(async () => issueToken(await home.secrets(), {}));
  return client(() => requestToken(url, env));
}

export function remoteUrl({ url }: ConnectionOptions, env: Environment): string | undefined {
  if (url || !env.ROOKERY_URL?.trim()) return url;
  const result = httpUrl.safeParse(env.ROOKERY_URL.trim());
  if (result.success) return result.data;
  throw new Failure(`ROOKERY_URL: ${result.error.issues[0]?.message}`, EXIT.usage);
}

/** `fetch` would refuse a malformed header too, but with the token in its message. */
function checked(given: string): string {
  const token = given.replace(/^Bearer\s+/i, '');
  if (/^[\w.~+/=-]+$/.test(token)) return token;
  throw new Failure('ROOKERY_TOKEN holds characters that no token has. Copy it again, on one line.', EXIT.usage);
}
