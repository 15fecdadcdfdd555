import { publicUrl, type Settings } from '#config';
import type { AgentCard, SecurityScheme } from '#protocol';

export const TOKEN_PATH = '/oauth/token';

type CardSecurity = Required<Pick<AgentCard, 'securitySchemes' | 'securityRequirements'>>;

/** The security fields of an A2A 1.0 card. Given a skill's own scopes, the requirements are that skill's. */
export function securitySchemesOf(settings: Settings, skillScopes: readonly string[] = []): CardSecurity {
  const list = ['a2a', ...skillScopes];
  const tokenUrl = tokenUrlOf(settings);
  const tokens: Record<string, SecurityScheme> = {
    bearer: { httpAuthSecurityScheme: { scheme: 'Bearer', bearerFormat: 'JWT' } },
  };
  if (tokenUrl) {
    const scopes = { a2a: "Use agents, and see one's own tasks" };
    tokens.oauth2 = { oauth2SecurityScheme: { flows: { clientCredentials: { tokenUrl, scopes } } } };
  }
  if (settings.AUTH_ISSUER) {
    const openIdConnectUrl = `${settings.AUTH_ISSUER}/.well-known/openid-configuration`;
    tokens.oidc = { openIdConnectSecurityScheme: { openIdConnectUrl } };
  }

  const mutual = settings.TLS_REQUIRE_CLIENT_CERT;
  const mtls = { mtlsSecurityScheme: { description: "A certificate from the network's authority" } };
  const needsToken = !settings.AUTH_ALLOW_ANONYMOUS || skillScopes.length > 0;
  const ways = needsToken ? Object.keys(tokens).map((name) => ({ [name]: { list } })) : mutual ? [{}] : [];
  return {
    securitySchemes: { ...tokens, ...(mutual && { mtls }) },
    securityRequirements: ways.map((way) => ({ schemes: { ...way, ...(mutual && { mtls: { list: [] } }) } })),
  };
}

function tokenUrlOf(settings: Settings): string | undefined {
  const { AUTH_TOKEN_URL, AUTH_ROOT_KEY, AUTH_APP_KEY, ORCHESTRATOR_URL, PUBLIC_URL } = settings;
  if (AUTH_TOKEN_URL) return AUTH_TOKEN_URL;
  const isOrchestrator = AUTH_ROOT_KEY && AUTH_APP_KEY;
  if (isOrchestrator) return publicUrl(settings) + TOKEN_PATH;
  // Those who reach this app by a public address cannot be expected to reach the orchestrator by its internal one.
  return ORCHESTRATOR_URL && !PUBLIC_URL ? ORCHESTRATOR_URL + TOKEN_PATH : undefined;
}
