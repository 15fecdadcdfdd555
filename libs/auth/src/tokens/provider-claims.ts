import type { JWTPayload } from 'jose';
import type { Settings } from '#config';
import { ADMINISTRATIVE_SCOPES, DEFAULT_TENANT } from '../caller.js';
import { principalName } from '../names.js';
import { InvalidToken } from '../refusals.js';
import type { Identity } from './network-claims.js';

type ClaimSettings = Pick<Settings, 'AUTH_AUDIENCE' | 'AUTH_SCOPE_CLAIMS' | 'AUTH_SUBJECT_CLAIM' | 'AUTH_TENANT_CLAIM'>;

export function readProviderClaims(claims: JWTPayload, issuer: string, settings: ClaimSettings): Identity {
  const { AUTH_AUDIENCE = [], AUTH_SCOPE_CLAIMS, AUTH_SUBJECT_CLAIM, AUTH_TENANT_CLAIM } = settings;
  if (claims.iss !== issuer) throw new InvalidToken('has the wrong issuer');
  const audiences = [claims.aud].flat();
  if (!AUTH_AUDIENCE.some((audience) => audiences.includes(audience))) throw new InvalidToken('has the wrong audience');

  // The keyring lets no app start with a provider and without this setting.
  const tenant = AUTH_TENANT_CLAIM === 'none' ? DEFAULT_TENANT : nameAt(claims, AUTH_TENANT_CLAIM!);
  const scopes = new Set(AUTH_SCOPE_CLAIMS.flatMap((path) => wordsOf(claimAt(claims, path))));
  // To a provider `*` is a name like any other, which a client may be able to ask for.
  scopes.delete('*');
  // The platform's audit rows and the operator's client are in this tenant, and a customer may have chosen its name.
  const administers = ADMINISTRATIVE_SCOPES.some((scope) => scopes.has(scope));
  if (tenant === DEFAULT_TENANT && AUTH_TENANT_CLAIM !== 'none' && administers && !scopes.has('operator'))
    throw new InvalidToken("needs the scope operator to administer the tenant default, which is the platform's");
  return { caller: { tenant, issuer, subject: nameAt(claims, AUTH_SUBJECT_CLAIM), scopes: [...scopes], actors: [] } };
}

/** Auth0 names a claim by a URL, dots and all. Keycloak nests them. */
function claimAt(claims: JWTPayload, path: string): unknown {
  if (Object.hasOwn(claims, path)) return claims[path];
  return path.split('.').reduce<unknown>((value, key) => (value as JWTPayload | null | undefined)?.[key], claims);
}

/** Keycloak gives a user's organization as a list of one. */
function nameAt(claims: JWTPayload, path: string): string {
  const values = [claimAt(claims, path)].flat();
  const { data } = principalName.safeParse(Number.isSafeInteger(values[0]) ? String(values[0]) : values[0]);
  if (data === undefined || values.length > 1) throw new InvalidToken(`has no usable ${path} claim`);
  return data;
}

/** A string is a list of scopes. An entry of an array is one, so a role called `not admin` is not `admin`. */
function wordsOf(value: unknown): string[] {
  const words: unknown[] = typeof value === 'string' ? value.split(' ') : [value].flat();
  return words.filter((word): word is string => typeof word === 'string' && /^[^\s,]+$/.test(word));
}
