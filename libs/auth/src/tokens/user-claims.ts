import type { JWTPayload } from 'jose';
import { NETWORK } from '../caller.js';

export interface User {
  sub: string;
  tenant: string;
  scopes: readonly string[];
  clientId?: string;
}

export function userClaims({ sub, tenant, scopes, clientId }: User): JWTPayload {
  return { iss: NETWORK, aud: NETWORK, sub, tenant, scope: scopes.join(' '), client_id: clientId };
}
