import type { Intent } from './contract/routing.js';
import { hasEffects, type RoutableSkill } from './contract/skill.js';

/** A skill, and what it would be sent. */
export interface Offer {
  readonly skill: RoutableSkill;
  readonly intent: Intent;
}

/** Whether the router asks before this runs. Where the agent or the skill asks, the router does not ask as well. */
export function routerAsks({ skill, intent }: Offer): boolean {
  if (!hasEffects(skill)) return false;
  return skill.confirmedBy === 'router' || (skill.confirmedBy === undefined && intent.chosenBy === 'guess');
}

/** Whether the skill judges from the words if it should act. A clause may have lost its "not" or its "if". */
export function readsWholeRequest(skill: RoutableSkill): boolean {
  return hasEffects(skill) && (skill.confirmedBy === undefined || skill.confirmedBy === 'skill');
}

/** The words to send: the skill's `own`, unless it needs the whole request and they lack some of it. */
export function wordsFor(skill: RoutableSkill, own: string, request: string): string {
  return readsWholeRequest(skill) && !own.includes(request) ? request : own;
}
