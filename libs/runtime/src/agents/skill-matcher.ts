import type { SkillOptions } from '#agent';

/** Picks among one agent's skills by a request's words. The app provides it, so that the runtime needs no router. */
export abstract class SkillMatcher {
  /** The id of the skill that fits best, if any does. The same agent always passes the same array. */
  abstract match(agent: string, skills: readonly SkillOptions[], text: string): string | undefined;
}
