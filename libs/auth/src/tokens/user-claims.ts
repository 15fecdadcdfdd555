import type { JWTPayload } from 'jose';

/** The issuer and the audience of users' tokens. Each network has its own keys, so the names need not differ. */
export const NETWORK = 'rookery';

export interface User {
  sub: string;
  tenant: string;
  scopes: readonly string[];
  clientId?: string;
}

export function userClaims({ sub, tenant, scopes, clientId }: User): JWTPayload {
  return { iss: NETWORK, aud: NETWORK, sub, tenant, scope: scopes.join(' '), client_id: clientId };
}
