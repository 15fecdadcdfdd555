import type { JWTPayload } from 'jose';
import { z } from 'zod';
import type { AppIdentity } from '../app-identity.js';
import { type Caller, DEFAULT_TENANT, NETWORK } from '../caller.js';
import { appName, principalName, splitScopes } from '../names.js';
import { Forbidden, InvalidToken } from '../refusals.js';
import { type Enrolment, grantedScopes, grantedSkills, grantsTenant } from '../trust/enrolment.js';

export const APP_ISSUER = 'rookery:app';
export const REGISTRY_AUDIENCE = 'rookery:registry';
const AGENT_AUDIENCE = 'rookery:agent:';

/** What a token's claims amount to. */
export interface Identity {
  caller: Caller;
  /** The one agent that accepts a delegated token. */
  target?: string;
}

/** RFC 8693, section 4.1: the nearest actor is outermost. */
const actorSchema = z.object({
  sub: appName,
  get act() {
    return actorSchema.optional();
  },
});
type Actor = z.output<typeof actorSchema>;

export function delegatedClaims(caller: Caller, from: string, to: string): JWTPayload {
  const act = [from, ...caller.actors].reduceRight<Actor | undefined>((act, sub) => ({ sub, act }), undefined);
  const { subject: sub, issuer: idp, tenant, scopes } = caller;
  return { iss: APP_ISSUER, aud: AGENT_AUDIENCE + to, sub, idp, tenant, scope: scopes.join(' '), act };
}

const userSchema = z.object({
  sub: principalName,
  tenant: principalName,
  scope: z.string().transform(splitScopes),
  client_id: z.string().optional(),
});
const delegatedSchema = userSchema.extend({ idp: principalName, act: actorSchema });

export function readUserClaims(claims: JWTPayload, revokedClients: ReadonlySet<string>): Identity {
  if (claims.iss !== NETWORK) throw new InvalidToken('has the wrong issuer');
  if (claims.aud !== NETWORK) throw new InvalidToken('has the wrong audience');
  const { sub, tenant, scope, client_id } = parseClaims(userSchema, claims);
  if (client_id !== undefined && revokedClients.has(client_id)) throw new InvalidToken('is of a revoked client');
  return { caller: { tenant, issuer: NETWORK, subject: sub, scopes: scope, actors: [] } };
}

/** An app can sign anything, so it is believed only within its enrolment. */
export function readAppClaims(claims: JWTPayload, enrolment: Enrolment, host: AppIdentity): Identity {
  const { name, agents } = enrolment;
  if (claims.iss !== APP_ISSUER) throw new InvalidToken('has the wrong issuer');
  if (claims.aud === REGISTRY_AUDIENCE) {
    const app = { name, agents };
    return { caller: { tenant: DEFAULT_TENANT, issuer: APP_ISSUER, subject: name, scopes: [], actors: [], app } };
  }
  if (typeof claims.aud !== 'string' || !claims.aud.startsWith(AGENT_AUDIENCE)) {
    throw new InvalidToken('has the wrong audience');
  }
  const target = claims.aud.slice(AGENT_AUDIENCE.length);
  const { sub, idp, tenant, scope, act } = parseClaims(delegatedSchema, claims);
  const skills = grantedSkills(enrolment, target);
  if (!agents.includes(act.sub)) throw new Forbidden(`The app ${name} is not enrolled for the agent ${act.sub}`);
  if (!grantsTenant(enrolment, tenant)) throw new Forbidden(`The app ${name} is not enrolled for this tenant`);
  if (skills?.length === 0) throw new Forbidden(`The app ${name} is not enrolled to call ${target}`);
  const callable = host.skillsOf(target).filter(({ id }) => skills?.includes(id) ?? true);
  const scopes = grantedScopes(enrolment, scope, callable);
  return { target, caller: { tenant, issuer: idp, subject: sub, scopes, actors: chainOf(act), skills } };
}

function chainOf(actor?: Actor): string[] {
  return actor ? [actor.sub, ...chainOf(actor.act)] : [];
}

function parseClaims<Claims>(schema: z.ZodType<Claims>, claims: JWTPayload): Claims {
  const result = schema.safeParse(claims);
  if (result.success) return result.data;
  throw new InvalidToken(`has no usable ${String(result.error.issues[0]?.path[0])} claim`);
}
