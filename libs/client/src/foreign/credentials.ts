import { z } from 'zod';
import { fromJson } from '#protocol';
import { PeerError } from '#registry';
import type { Send } from '../transport/http-request.js';

/** A pasted secret often ends in a newline, which no header can carry. */
const secret = z
  .string()
  .trim()
  .regex(/^[\x20-\x7e]{1,16384}$/, 'expected one line of printable ASCII');

export const webUrl = z
  .url({ protocol: /^https?$/, error: 'expected an http:// or https:// URL', abort: true })
  .max(2000)
  .refine((url) => !new URL(url).username && !new URL(url).password, 'a URL may not hold a user name or password')
  .overwrite((url) => new URL(url).href);

export const credentialsSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('bearer'), token: secret.overwrite((token) => token.replace(/^Bearer +/i, '')) }),
  z.strictObject({
    type: z.literal('apiKey'),
    key: secret,
    in: z.enum(['header', 'query', 'cookie']).default('header'),
    name: z
      .string()
      .regex(/^[\w.-]{1,100}$/, 'expected the name of a header, query parameter or cookie')
      .default('X-API-Key'),
  }),
  z.strictObject({
    type: z.literal('oauth2'),
    tokenUrl: webUrl,
    clientId: secret,
    clientSecret: secret,
    scope: secret.optional(),
    audience: secret.optional(),
    secretIn: z.enum(['header', 'body']).default('header').describe('`client_secret_basic` or `client_secret_post`.'),
  }),
]);

export type Credentials = z.output<typeof credentialsSchema>;
type OAuthClient = Extract<Credentials, { type: 'oauth2' }>;

const tokenResponse = z.object({ access_token: secret, expires_in: z.coerce.number().catch(300) });
const TOKEN_TIMEOUT_MS = 10_000;

/** Presents one foreign agent's credentials. */
export class Authorizer {
  private token?: { value: string; renewAt: number };
  private fetching?: Promise<string>;

  constructor(
    private readonly credentials: Credentials | undefined,
    private readonly send: Send,
  ) {}

  async headers(): Promise<Record<string, string>> {
    const { credentials } = this;
    switch (credentials?.type) {
      case 'bearer':
        return { authorization: `Bearer ${credentials.token}` };
      case 'oauth2':
        return { authorization: `Bearer ${await this.accessToken(credentials)}` };
      case 'apiKey':
        if (credentials.in === 'cookie') return { cookie: `${credentials.name}=${credentials.key}` };
        return credentials.in === 'header' ? { [credentials.name.toLowerCase()]: credentials.key } : {};
      default:
        return {};
    }
  }

  url(url: string): string {
    if (this.credentials?.type !== 'apiKey' || this.credentials.in !== 'query') return url;
    const keyed = new URL(url);
    keyed.searchParams.set(this.credentials.name, this.credentials.key);
    return keyed.href;
  }

  /** After a refusal of these headers. Says whether the next request will carry something new. */
  renew(refused: Record<string, string>): boolean {
    // Another request may have renewed the token meanwhile.
    if (this.token && refused.authorization === `Bearer ${this.token.value}`) this.token.renewAt = 0;
    return this.credentials?.type === 'oauth2';
  }

  /** Some servers repeat in an error what they were sent. */
  redact(text: string): string {
    const { credentials } = this;
    if (!credentials) return text;
    const sent =
      credentials.type === 'oauth2' ? this.token?.value : 'key' in credentials ? credentials.key : credentials.token;
    return sent ? text.replaceAll(sent, '[redacted]').replaceAll(encodeURIComponent(sent), '[redacted]') : text;
  }

  private async accessToken(client: OAuthClient): Promise<string> {
    if (this.token && Date.now() < this.token.renewAt) return this.token.value;
    return (this.fetching ??= this.fetchToken(client)
      .catch((error: Error) => {
        // However the token endpoint failed, the agent has seen nothing.
        throw new PeerError('unreachable', `Could not get an access token: ${error.message}`);
      })
      .finally(() => (this.fetching = undefined)));
  }

  private async fetchToken({ tokenUrl, clientId, clientSecret, scope, audience, secretIn }: OAuthClient) {
    const basic = btoa(`${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`);
    const reply = await this.send({
      url: tokenUrl,
      method: 'POST',
      headers: {
        accept: 'application/json',
        'content-type': 'application/x-www-form-urlencoded',
        ...(secretIn === 'header' && { authorization: `Basic ${basic}` }),
      },
      body: new URLSearchParams({
        grant_type: 'client_credentials',
        ...(scope && { scope }),
        ...(audience && { audience }),
        ...(secretIn === 'body' && { client_id: clientId, client_secret: clientSecret }),
      }).toString(),
      signal: AbortSignal.timeout(TOKEN_TIMEOUT_MS),
      maxBytes: 64 * 1024,
    });
    const text = await reply.text();
    if (reply.status !== 200) throw new Error(`the token endpoint answered HTTP ${reply.status}`);
    const granted = tokenResponse.safeParse(fromJson(text)).data;
    if (!granted) throw new Error('the token endpoint did not answer with an access_token');
    this.token = { value: granted.access_token, renewAt: Date.now() + granted.expires_in * 1000 * 0.9 };
    return granted.access_token;
  }
}
