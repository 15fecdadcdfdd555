import type { SkillOptions } from './decorators.js';

/** Whether a request that does not name the skill may reach it. */
export const isRoutable = ({ routable, hidden }: Pick<SkillOptions, 'routable' | 'hidden'>): boolean =>
  routable ?? !hidden;
