import { generateKeyPairSync, type KeyObject, randomUUID } from 'node:crypto';
import { createServer, type RequestListener } from 'node:http';
import { type JWTPayload, SignJWT } from 'jose';
import Provider from 'oidc-provider';
import { listen } from '../../../test/support/listen.js';

export const AUDIENCE = 'https://rookery.test';

export interface ProviderKey {
  kid: string;
  object: KeyObject;
}

export function newProviderKey(): ProviderKey {
  return { kid: randomUUID(), object: generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey };
}

/** A certified OpenID provider library, on loopback, whose keys can be changed while it runs. */
export class OidcServer {
  issuer = '';
  down = false;
  private listener?: RequestListener;
  private readonly server = createServer((request, response) => {
    if (this.down) response.writeHead(503).end();
    else this.listener?.(request, response);
  });

  /** The issuer ends in a slash, as Auth0's does. */
  async start(key: ProviderKey): Promise<void> {
    this.issuer = `${(await listen(this.server)).url}/`;
    this.publish(key);
  }

  /** The first key signs. */
  publish(...keys: ProviderKey[]): void {
    const client = { client_id: 'crm', client_secret: 'crm-secret', redirect_uris: [], response_types: [] };
    const provider = new Provider(this.issuer, {
      jwks: { keys: keys.map(({ kid, object }) => ({ ...object.export({ format: 'jwk' }), kid, alg: 'RS256' })) },
      clients: [{ ...client, grant_types: ['client_credentials'] }],
      cookies: { keys: [randomUUID()] },
      ttl: { ClientCredentials: 600 },
      features: {
        devInteractions: { enabled: false },
        clientCredentials: { enabled: true },
        resourceIndicators: {
          getResourceServerInfo: (_context, audience) => ({
            audience,
            scope: 'a2a tickets:book *',
            accessTokenFormat: 'jwt',
          }),
        },
      },
    });
    const handle = provider.callback();
    this.listener = (request, response) => void handle(request, response);
  }

  async token(scope = 'a2a', resource = AUDIENCE): Promise<string> {
    const response = await fetch(`${this.issuer}token`, {
      method: 'POST',
      headers: { authorization: `Basic ${btoa('crm:crm-secret')}` },
      body: new URLSearchParams({ grant_type: 'client_credentials', scope, resource }),
    });
    return ((await response.json()) as { access_token: string }).access_token;
  }

  /** A token in a shape that the library would not issue. */
  craft({ kid, object }: ProviderKey, claims: JWTPayload, alg = 'RS256'): Promise<string> {
    const exp = Math.floor(Date.now() / 1000) + 600;
    const usual = { iss: this.issuer, aud: AUDIENCE, sub: 'ann', scope: 'a2a', exp };
    return new SignJWT({ ...usual, ...claims }).setProtectedHeader({ alg, kid }).sign(object);
  }

  close(): void {
    this.server.close();
    this.server.closeAllConnections();
  }
}
