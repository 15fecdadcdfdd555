import * as oauth from 'oauth4webapi';
import { signIn } from './session.js';

const KEY = 'rookery.sign-in';
const REDIRECT_URI = new URL('.', location.href).href;

export interface Provider {
  issuer: string;
  clientId: string;
  scope: string;
  params: string;
}

interface Pending {
  server: oauth.AuthorizationServer;
  client: oauth.Client;
  state: string;
  verifier: string;
  /** The page that the user asked for. */
  hash: string;
}

export async function configuredProvider(): Promise<Provider | null> {
  const response = await fetch('config.json');
  return ((await response.json()) as { oidc: Provider | null }).oidc;
}

/** Leaves for the provider, with the authorization code flow and PKCE. */
export async function beginSignIn({ issuer, clientId, scope, params }: Provider): Promise<void> {
  const server = await discover(issuer);
  const [state, verifier] = [oauth.generateRandomState(), oauth.generateRandomCodeVerifier()];
  const pending: Pending = { server, client: { client_id: clientId }, state, verifier, hash: location.hash };
  sessionStorage.setItem(KEY, JSON.stringify(pending));
  const url = new URL(server.authorization_endpoint!);
  const query = {
    ...Object.fromEntries(new URLSearchParams(params)),
    response_type: 'code',
    client_id: clientId,
    redirect_uri: REDIRECT_URI,
    scope,
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
  };
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value);
  location.assign(url);
}

/** Finishes the sign-in that this tab began, if the provider has just sent the user back. */
export async function finishSignIn(): Promise<void> {
  const answer = new URLSearchParams(location.search);
  const stored = sessionStorage.getItem(KEY);
  if (!stored || !answer.has('state')) return;
  const { server, client, state, verifier, hash } = JSON.parse(stored) as Pending;
  sessionStorage.removeItem(KEY);
  history.replaceState(null, '', location.pathname + hash);
  try {
    const code = oauth.validateAuthResponse(server, client, answer, state);
    // The orchestrator accepts an `http` issuer only on loopback.
    const options = { [oauth.allowInsecureRequests]: server.issuer.startsWith('http:') };
    const grant = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      oauth.None(),
      code,
      REDIRECT_URI,
      verifier,
      options,
    );
    signIn((await oauth.processAuthorizationCodeResponse(server, client, grant)).access_token);
  } catch (cause) {
    const { error, error_description, message } = cause as oauth.ResponseBodyError;
    throw new Error(`The sign-in failed: ${error_description ?? error ?? message}`, { cause });
  }
}

/** The library would insist on the issuer's exact spelling, and `AUTH_ISSUER` may lack its last slash. */
async function discover(issuer: string): Promise<oauth.AuthorizationServer> {
  const response = await fetch(`${issuer}/.well-known/openid-configuration`).catch(() => undefined);
  if (!response?.ok) throw new Error(`${issuer} does not answer, or does not allow requests from ${location.origin}.`);
  const server = (await response.json()) as oauth.AuthorizationServer;
  if (server.issuer.replace(/\/$/, '') !== issuer) throw new Error(`${issuer} names another issuer, ${server.issuer}.`);
  return server;
}
