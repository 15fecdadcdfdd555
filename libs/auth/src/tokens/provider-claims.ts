import type { JWTPayload } from 'jose';
import { mcpResource, type Settings } from '#config';
import { ADMINISTRATIVE_SCOPES, DEFAULT_TENANT } from '../caller.js';
import { principalName } from '../names.js';
import { InvalidToken } from '../refusals.js';
import type { Identity } from './network-claims.js';

export function readProviderClaims(claims: JWTPayload, issuer: string, settings: Settings): Identity {
  const { AUTH_SCOPE_CLAIMS, AUTH_SCOPE_PREFIX: prefix = '', AUTH_SUBJECT_CLAIM, AUTH_TENANT_CLAIM } = settings;
  if (claims.iss !== issuer) throw new InvalidToken('has the wrong issuer');
  if (!isForNetwork(claims, settings)) throw new InvalidToken('has the wrong audience');

  // The keyring lets no app start with a provider and without this setting.
  const tenant = AUTH_TENANT_CLAIM === 'none' ? DEFAULT_TENANT : nameAt(claims, AUTH_TENANT_CLAIM!);
  const words = AUTH_SCOPE_CLAIMS.flatMap((path) => wordsOf(claimAt(claims, path)));
  const scopes = new Set(words.map((word) => (word.startsWith(prefix) && word.slice(prefix.length)) || word));
  // To a provider `*` is a name like any other, which a client may be able to ask for.
  scopes.delete('*');
  // The platform's audit rows and the operator's client are in this tenant, and a customer may have chosen its name.
  const administers = ADMINISTRATIVE_SCOPES.some((scope) => scopes.has(scope));
  if (tenant === DEFAULT_TENANT && AUTH_TENANT_CLAIM !== 'none' && administers && !scopes.has('operator'))
    throw new InvalidToken("needs the scope operator to administer the tenant default, which is the platform's");
  return { caller: { tenant, issuer, subject: nameAt(claims, AUTH_SUBJECT_CLAIM), scopes: [...scopes], actors: [] } };
}

/**
 * An MCP client asks for a token whose audience is the resource that the network advertises. That counts only under an
 * `https` name, which no other network has, and never in place of a list of clients.
 */
function isForNetwork(claims: JWTPayload, settings: Settings): boolean {
  const audiences = [claimAt(claims, settings.AUTH_AUDIENCE_CLAIM)].flat();
  const isNamed = settings.AUTH_AUDIENCE?.some((audience) => audiences.includes(audience));
  if (isNamed) return true;
  const resource = mcpResource(settings);
  return settings.AUTH_AUDIENCE_CLAIM === 'aud' && resource.startsWith('https:') && audiences.includes(resource);
}

/** Auth0 names a claim by a URL, dots and all. Keycloak nests them. */
function claimAt(claims: JWTPayload, path: string): unknown {
  if (Object.hasOwn(claims, path)) return claims[path];
  return path.split('.').reduce<unknown>((value, key) => (value as JWTPayload | null | undefined)?.[key], claims);
}

function nameAt(claims: JWTPayload, path: string): string {
  const claim = claimAt(claims, path);
  const values = (path === 'organization' && aliasesIn(claim)) || [claim].flat();
  const { data } = principalName.safeParse(Number.isSafeInteger(values[0]) ? String(values[0]) : values[0]);
  if (data === undefined || values.length > 1) throw new InvalidToken(`has no usable ${path} claim`);
  return data;
}

/**
 * Keycloak gives organizations as a list of aliases, or as `{ "acme": { "id": … } }`. No other object is read by its
 * keys, since `{ "id": "acme" }` would put every user in the tenant `id`.
 */
function aliasesIn(claim: unknown): string[] | undefined {
  const isObject = (value: unknown): value is object => typeof value === 'object' && !!value && !Array.isArray(value);
  return isObject(claim) && Object.values(claim).every(isObject) ? Object.keys(claim) : undefined;
}

/** A string is a list of scopes. An entry of an array is one, so a role called `not admin` is not `admin`. */
function wordsOf(value: unknown): string[] {
  const words: unknown[] = typeof value === 'string' ? value.split(' ') : [value].flat();
  return words.filter((word): word is string => typeof word === 'string' && /^[^\s,]+$/.test(word));
}
