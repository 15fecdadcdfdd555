import type { SkillDefinition } from '#agent';
import { type Caller, hasScope } from '#auth';

/** Why the caller may not use the skill, if that is so. */
export function refusalOf(
  agent: string,
  skill: Pick<SkillDefinition, 'id' | 'scopes'>,
  caller: Caller,
): string | undefined {
  const name = `${agent}/${skill.id}`;
  const missing = skill.scopes?.filter((scope) => !hasScope(caller, scope)) ?? [];
  if (missing.length > 0) return `${name} needs the scope ${missing.join(' and ')}`;
  return caller.skills?.includes(skill.id) === false ? `${caller.actors[0]} was not granted ${name}` : undefined;
}
