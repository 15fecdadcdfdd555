import { z } from 'zod';
import type { SkillOptions } from '#agent';
import { skillSchema } from '#api';
import { readSkillsExtension } from './skills-extension.js';

/** One line of text that PostgreSQL can store and a log can show. */
export const shortText = z
  .string()
  .trim()
  .min(1)
  .max(256)
  .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), 'expected no control characters');

const skillProfileSchema = skillSchema.extend({
  id: shortText,
  scopes: z.array(shortText).describe('Needed besides `a2a`.'),
});

/** What the registry keeps of an agent's card: all that routing and delegation need, in one form for every agent. */
export const profileSchema = z.object({
  name: shortText,
  version: shortText,
  description: z.string(),
  deduplicates: z.boolean(),
  skills: z
    .array(skillProfileSchema)
    .max(1000)
    .refine((skills) => new Set(skills.map(({ id }) => id)).size === skills.length, 'two skills have the same id'),
});

export type Profile = z.infer<typeof profileSchema>;
export type SkillProfile = z.infer<typeof skillProfileSchema>;

/** The part of a card that a profile is made of. */
export interface Described {
  name: string;
  version: string;
  description: string;
  capabilities: Parameters<typeof readSkillsExtension>[0]['capabilities'];
  skills: readonly Pick<SkillOptions, 'id' | 'name' | 'description' | 'tags' | 'examples' | 'hidden'>[];
}

export function profileOf(card: Described): Profile {
  const { deduplicates, skills: extras } = readSkillsExtension(card);
  const skills = card.skills.map(({ id, name = id, description, tags = [], examples = [], hidden }): SkillProfile => {
    const extra = Object.hasOwn(extras, id) ? extras[id] : undefined;
    return { id, name, description, tags, examples, hidden, effects: 'unknown', scopes: [], ...extra };
  });
  return { name: card.name, version: card.version, description: card.description, deduplicates, skills };
}
