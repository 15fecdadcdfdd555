// The CLI loads this file alone, to start fast. Its imports must not reach Nest or TypeORM.
import { randomBytes } from 'node:crypto';
import type { z } from 'zod';
import { duration } from '#config';
import { DEFAULT_TENANT } from './caller.js';
import { deriveKey, generateSecret } from './keys/secrets.js';
import { SigningKey } from './keys/signing-key.js';
import { principalName, scopeName, splitScopes } from './names.js';
import { userClaims } from './tokens/user-claims.js';
import { type Enrolment, enrolmentSchema } from './trust/enrolment.js';

export { generateSecret } from './keys/secrets.js';
export { chainHead, splitScopes } from './names.js';
export { clientTls } from './transport/tls.js';

/** All of a network's keys follow from these. Plain JSON, for whoever runs the network to keep. */
export interface NetworkSecrets {
  rootKey: string;
  dataKey: string;
}

/** An enrolment without its keys, which follow from the network's secrets. */
export type AppGrant = Omit<z.input<typeof enrolmentSchema>, 'keys'>;

export interface TokenRequest {
  /** With no `sub` the token is the local user's, who has every scope. */
  sub?: string;
  scope?: string | readonly string[];
  tenant?: string;
  /** Milliseconds, or a duration such as `1h`. */
  ttl?: number | string;
}

/** The one app that holds the root key. */
export const ORCHESTRATOR = 'orchestrator';

export function generateNetworkSecrets(): NetworkSecrets {
  return { rootKey: generateSecret(), dataKey: generateSecret() };
}

export function publicKeyOf(secret: string): string {
  return new SigningKey(secret).public.toString();
}

export function generateClientId(): string {
  return `client-${randomBytes(10).toString('hex')}`;
}

/**
 * An app's auth settings. Only the orchestrator gets the root key, and with it the enrolments of `declared`, which it
 * applies on start. So a whole network's settings can be generated with no database at hand.
 */
export function environmentFor(
  secrets: NetworkSecrets,
  name: string,
  declared: readonly AppGrant[] = [],
): Record<string, string> {
  const own = {
    AUTH_APP_KEY: appSecretOf(secrets, name),
    AUTH_TRUSTED_KEYS: publicKeyOf(secrets.rootKey),
    AUTH_DATA_KEY: secrets.dataKey,
  };
  if (name !== ORCHESTRATOR) return own;
  const AUTH_ENROLMENTS = JSON.stringify(declared.map((grant) => enrolmentOf(secrets, grant)));
  return { ...own, AUTH_ROOT_KEY: secrets.rootKey, ...(declared.length > 0 && { AUTH_ENROLMENTS }) };
}

export function enrolmentOf(secrets: NetworkSecrets, { name, agents, calls, scopes, tenants }: AppGrant): Enrolment {
  const keys = [publicKeyOf(appSecretOf(secrets, name))];
  return enrolmentSchema.parse({ name, keys, agents, calls, scopes, tenants });
}

export async function issueToken(
  secrets: Pick<NetworkSecrets, 'rootKey'>,
  request: TokenRequest = {},
): Promise<string> {
  const {
    sub = 'local',
    scope = request.sub === undefined ? '*' : 'a2a',
    tenant = DEFAULT_TENANT,
    ttl = '1h',
  } = request;
  const claims = userClaims({
    sub: checked('subject', principalName, sub),
    tenant: checked('tenant', principalName, tenant),
    scopes: (typeof scope === 'string' ? splitScopes(scope) : scope).map((name) => checked('scope', scopeName, name)),
  });
  return new SigningKey(secrets.rootKey).signToken(
    claims,
    typeof ttl === 'number' ? ttl : checked('ttl', duration, ttl),
  );
}

/** The `AUTH_APP_KEY` of an app whose settings are made from the network's secrets. */
export function appSecretOf({ rootKey }: NetworkSecrets, name: string): string {
  return deriveKey(rootKey, `app ${name}`).toString('base64url');
}

function checked<Value>(name: string, schema: z.ZodType<Value>, text: string): Value {
  const result = schema.safeParse(text);
  if (result.success) return result.data;
  throw new RangeError(`Invalid ${name}: ${result.error.issues[0]?.message}`);
}
