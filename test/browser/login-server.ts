import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import Provider from 'oidc-provider';
import { listen } from '../support/listen.js';

export const AUDIENCE = 'https://rookery.test';

/** A certified OpenID provider library on loopback. It insists on PKCE, and its user is always `ada`. */
export class LoginServer {
  issuer = '';
  refuses = false;
  /** How often the user has been asked to log in. */
  logins = 0;
  private readonly server = createServer();

  async listen(): Promise<void> {
    this.issuer = (await listen(this.server)).url;
  }

  admit(clientId: string, redirectUri: string): void {
    const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });
    const provider = new Provider(this.issuer, {
      jwks: { keys: [key] },
      clients: [
        {
          client_id: clientId,
          token_endpoint_auth_method: 'none',
          grant_types: ['authorization_code', 'refresh_token'],
          redirect_uris: [redirectUri],
          post_logout_redirect_uris: [redirectUri],
        },
      ],
      cookies: { keys: [randomUUID()] },
      issueRefreshToken: () => true,
      pkce: { required: () => true },
      clientBasedCORS: (_context, origin) => origin === new URL(redirectUri).origin,
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600, RefreshToken: 600 },
      features: {
        devInteractions: { enabled: false },
        // The library's own page loads a font from the internet.
        rpInitiatedLogout: {
          logoutSource: (context, form) =>
            void (context.body = `<!doctype html>${form}<button form="op.logoutForm" name="logout" value="yes">Yes, sign me out</button>`),
        },
        resourceIndicators: {
          useGrantedResource: () => true,
          getResourceServerInfo: (_context, audience) => ({ audience, scope: 'a2a', accessTokenFormat: 'jwt' }),
        },
      },
    });
    const logIn = async (request: IncomingMessage, response: ServerResponse) => {
      this.logins++;
      const grant = new provider.Grant({ accountId: 'ada', clientId });
      grant.addOIDCScope('openid');
      grant.addResourceScope(AUDIENCE, 'a2a');
      const granted = { login: { accountId: 'ada' }, consent: { grantId: await grant.save() } };
      const refused = { error: 'access_denied', error_description: 'Not on the list' };
      await provider.interactionFinished(request, response, this.refuses ? refused : granted);
    };
    const serve = provider.callback();
    this.server.on('request', (request, response) => {
      void (request.url?.startsWith('/interaction/') ? logIn : serve)(request, response);
    });
  }

  close(): void {
    this.server.close().closeAllConnections();
  }
}
