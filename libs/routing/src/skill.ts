/** All that routing knows of a skill: what its agent's card says. */
export interface RoutableSkill {
  readonly agent: string;
  readonly skill: string;
  readonly name: string;
  readonly description: string;
  readonly tags: readonly string[];
  readonly examples: readonly string[];
  /** Anything but `none` makes the router ask before it acts on a doubtful match. */
  readonly effects?: 'none' | 'keyed' | 'unknown';
  readonly agentDescription?: string;
}

export type SkillName = Pick<RoutableSkill, 'agent' | 'skill'>;

export interface Ranked<Skill extends RoutableSkill = RoutableSkill> {
  readonly skill: Skill;
  /** The estimated probability that this skill is the one wanted. What is left of 1 is "none fits". */
  readonly confidence: number;
}

export const referenceOf = ({ agent, skill }: SkillName): string => `${agent}/${skill}`;
