import { hash } from 'node:crypto';

/** All that routing knows of a skill: what its agent's card says. */
export interface RoutableSkill {
  readonly agent: string;
  readonly skill: string;
  readonly name: string;
  readonly description: string;
  readonly tags: readonly string[];
  readonly examples: readonly string[];
  readonly effects?: 'none' | 'keyed' | 'unknown';
  /**
   * Who obtains the caller's consent to its effects. Unset for a foreign agent, which reads the request for itself,
   * so that the router asks only when it doubts the match.
   */
  readonly confirmedBy?: 'agent' | 'skill' | 'router';
  /** Whether its agent is not bound by the skill that a message names. A2A has no way to name one. */
  readonly routesItself?: boolean;
  /** Whether it keeps no conversation, as a workflow does not. A remark on its answer would only run it again. */
  readonly singleTurn?: boolean;
  readonly agentDescription?: string;
}

export type SkillName = Pick<RoutableSkill, 'agent' | 'skill'>;

export interface Ranked<Skill extends RoutableSkill = RoutableSkill> {
  readonly skill: Skill;
  /** The estimated probability that this skill is the one wanted. What is left of 1 is "none fits". */
  readonly confidence: number;
}

export const referenceOf = ({ agent, skill }: SkillName): string => `${agent}/${skill}`;

export const hasEffects = ({ effects }: RoutableSkill): boolean => effects !== 'none';

/** The texts of a card that routing reads, bounded so that no card can make itself costly. */
export function textsOf(skill: RoutableSkill) {
  const clip = (texts: readonly string[], count: number) =>
    [...new Set(texts.slice(0, count).map((text) => text.slice(0, 300).trim()))].filter(Boolean);
  return {
    name: (skill.name || skill.skill).slice(0, 100).replace(/(?<=\p{Ll})(?=\p{Lu})|_/gu, ' '),
    description: clip(skill.description.slice(0, 2000).split(/(?<=[.!?;])\s|(?<=[。！？；\n])/), 20),
    tags: clip(skill.tags, 50),
    examples: clip(skill.examples, 100),
    agentDescription: skill.agentDescription?.slice(0, 300) ?? '',
  };
}

const fingerprints = new WeakMap<RoutableSkill, string>();

/** Equal for skills whose cards read the same. */
export function fingerprintOf(skill: RoutableSkill): string {
  const fingerprint = fingerprints.get(skill) ?? hash('sha256', JSON.stringify(textsOf(skill)), 'base64');
  fingerprints.set(skill, fingerprint);
  return fingerprint;
}
