import * as oauth from 'oauth4webapi';

const KEY = 'rookery.sign-in';
const GRANT = 'rookery.grant';
/** Set after a sign-out, since the provider's own session may have outlived it. */
const SIGNED_OUT = 'rookery.signed-out';
const TIMEOUT_MS = 10_000;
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

interface Grant extends Pick<Pending, 'server' | 'client'> {
  idToken?: string;
  refreshToken?: string;
}

const storedGrant = () => JSON.parse(sessionStorage.getItem(GRANT) ?? 'null') as Grant | null;
export const forgetGrant = () => sessionStorage.removeItem(GRANT);

/** The orchestrator accepts an `http` issuer only on loopback. */
const optionsFor = ({ issuer }: oauth.AuthorizationServer) => ({
  [oauth.allowInsecureRequests]: issuer.startsWith('http:'),
  signal: AbortSignal.timeout(TIMEOUT_MS),
});

function keep(grant: Grant, tokens: oauth.TokenEndpointResponse): string {
  const { id_token: idToken = grant.idToken, refresh_token: refreshToken = grant.refreshToken } = tokens;
  sessionStorage.setItem(GRANT, JSON.stringify({ ...grant, idToken, refreshToken }));
  return tokens.access_token;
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
    ...(localStorage.getItem(SIGNED_OUT) && { prompt: 'login' }),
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

/** Gives the token of the sign-in that this tab began, if the provider has just sent the user back. */
export async function finishSignIn(): Promise<string | undefined> {
  const answer = new URLSearchParams(location.search);
  const stored = sessionStorage.getItem(KEY);
  if (!stored || !answer.has('state')) return undefined;
  const { server, client, state, verifier, hash } = JSON.parse(stored) as Pending;
  sessionStorage.removeItem(KEY);
  history.replaceState(null, '', location.pathname + hash);
  try {
    const code = oauth.validateAuthResponse(server, client, answer, state);
    const grant = await oauth.authorizationCodeGrantRequest(
      server,
      client,
      oauth.None(),
      code,
      REDIRECT_URI,
      verifier,
      optionsFor(server),
    );
    const tokens = await oauth.processAuthorizationCodeResponse(server, client, grant);
    localStorage.removeItem(SIGNED_OUT);
    return keep({ server, client }, tokens);
  } catch (cause) {
    const { name, error, error_description, message } = cause as oauth.ResponseBodyError;
    const reason =
      name === 'TimeoutError' ? `${server.issuer} did not answer` : (error_description ?? error ?? message);
    throw new Error(`The sign-in failed: ${reason}`, { cause });
  }
}

/** A new access token, if the provider gave a refresh token and still honours it. */
export async function refreshedToken(): Promise<string | undefined> {
  const grant = storedGrant();
  if (!grant?.refreshToken) return undefined;
  const { server, client, refreshToken } = grant;
  const tokens = await oauth
    .refreshTokenGrantRequest(server, client, oauth.None(), refreshToken, optionsFor(server))
    .then((response) => oauth.processRefreshTokenResponse(server, client, response))
    .catch(() => undefined);
  return tokens && storedGrant()?.refreshToken === refreshToken ? keep(grant, tokens) : undefined;
}

/** Ends the provider's session too, by OIDC's RP-initiated logout. */
export function leaveProvider(): void {
  const grant = storedGrant();
  if (!grant) return;
  forgetGrant();
  localStorage.setItem(SIGNED_OUT, 'true');
  if (!grant.server.end_session_endpoint) return;
  const url = new URL(grant.server.end_session_endpoint);
  url.searchParams.set('client_id', grant.client.client_id);
  url.searchParams.set('post_logout_redirect_uri', REDIRECT_URI);
  if (grant.idToken) url.searchParams.set('id_token_hint', grant.idToken);
  location.assign(url);
}

/** The library would insist on the issuer's exact spelling, and `AUTH_ISSUER` may lack its last slash. */
async function discover(issuer: string): Promise<oauth.AuthorizationServer> {
  const response = await fetch(`${issuer}/.well-known/openid-configuration`, {
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => undefined);
  if (!response?.ok) throw new Error(`${issuer} does not answer, or does not allow requests from ${location.origin}.`);
  const server = (await response.json()) as oauth.AuthorizationServer;
  if (server.issuer.replace(/\/$/, '') !== issuer) throw new Error(`${issuer} names another issuer, ${server.issuer}.`);
  return server;
}
