import { z } from 'zod';
import type { Certificate } from '#persistence';
import type { ScopedSkill } from '../app-identity.js';
import { ADMINISTRATIVE_SCOPES } from '../caller.js';
import { PublicKey, type Purpose, type SigningKey } from '../keys/signing-key.js';
import { appName, principalName, scopeName } from '../names.js';

const publicKey = z.string().refine((text) => PublicKey.parse(text), 'expected a P-256 public key, as base64url SPKI');
const call = z.string().regex(/^[^\s/]+(\/\S+)?$/, 'expected skill, agent/skill, agent/* or *');

/** All that the network trusts an app with. */
export const enrolmentSchema = z.strictObject({
  name: appName,
  keys: z.array(publicKey).min(1).max(4).describe('The public half of its AUTH_APP_KEY; several while that rotates.'),
  agents: z.array(appName).max(100).describe('The names that it may register and act under.'),
  calls: z.array(call).max(1000).default([]).describe('What it may call: `skill`, `agent/skill`, `agent/*` or `*`.'),
  scopes: z
    .array(scopeName)
    .max(1000)
    .optional()
    .describe(
      "The users' scopes that it may pass on, besides `a2a`. By default, those that its granted skills declare.",
    ),
  tenants: z.array(principalName).max(1000).default(['*']).describe('The tenants whose users it may act for.'),
});
export type Enrolment = z.output<typeof enrolmentSchema>;

export function grantsTenant({ tenants }: Enrolment, tenant: string): boolean {
  return tenants.includes('*') || tenants.includes(tenant);
}

/** The skills of one agent that the app may call; undefined for all of them. */
export function grantedSkills({ calls }: Enrolment, agent: string): string[] | undefined {
  const skills = calls.flatMap((entry) => {
    if (!entry.includes('/')) return [entry];
    return entry.startsWith(`${agent}/`) ? [entry.slice(agent.length + 1)] : [];
  });
  return skills.includes('*') ? undefined : skills;
}

/** What is left of the scopes that an app claims for a user, at an agent where it was granted the skills `callable`. */
export function grantedScopes(
  { scopes, calls }: Enrolment,
  claimed: readonly string[],
  callable: readonly ScopedSkill[],
): string[] {
  // An app that may call every skill in the network needs every scope that any of them declares.
  const declared = calls.includes('*') ? ['*'] : callable.flatMap((skill) => skill.scopes ?? []);
  const granted = ['a2a', ...(scopes ?? declared)];
  const within = (allowed: readonly string[]) => (scope: string) => allowed.includes('*') || allowed.includes(scope);
  const common = new Set([...claimed.filter(within(granted)), ...granted.filter(within(claimed))]);
  return [...common].filter((scope) => !ADMINISTRATIVE_SCOPES.includes(scope));
}

/** Every app can write to the database, so a row counts only if the root key signed it. */
export function certify(root: SigningKey, purpose: Purpose, content: unknown): Certificate {
  const statement = JSON.stringify(content);
  return { statement, signature: root.sign(purpose, statement) };
}

export function isCertified(anchors: readonly PublicKey[], purpose: Purpose, row: Certificate): boolean {
  return anchors.some((anchor) => anchor.verifies(purpose, row.statement, row.signature));
}
