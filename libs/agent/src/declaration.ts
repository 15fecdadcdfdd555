import type { Type } from '@nestjs/common';
import { MetadataScanner } from '@nestjs/core';
import { z } from 'zod';
import { AgentMetadata, type AgentOptions, SkillMetadata, type SkillOptions } from './decorators.js';

/** What an agent's decorators say, which can be read without starting anything. */
export interface AgentDeclaration extends AgentOptions {
  skills: (SkillOptions & { method: string })[];
}

/** Short enough for a PostgreSQL channel and a Kubernetes name. */
const AGENT_NAME = /^[a-z][a-z0-9-]{0,49}$/;
const SKILL_ID = /^[\w.-]{1,128}$/;

export function declarationOf(agent: Type): AgentDeclaration {
  const options = Reflect.getMetadata(AgentMetadata.KEY, agent) as AgentOptions | undefined;
  if (!options) throw new Error(`${agent.name} has no @Agent decorator`);
  const prototype = agent.prototype as Record<string, object>;
  const skills = new MetadataScanner().getAllMethodNames(prototype).flatMap((method) => {
    const skill = Reflect.getMetadata(SkillMetadata.KEY, prototype[method]!) as SkillOptions | undefined;
    return skill ? [{ ...skill, method }] : [];
  });
  const declaration = { ...options, skills };
  const problem = problemWith(declaration);
  if (problem) throw new Error(`${agent.name}: ${problem}`);
  return declaration;
}

function problemWith({ name, skills }: AgentDeclaration): string | undefined {
  if (!AGENT_NAME.test(name)) return `the name "${name}" must be up to 50 lower-case letters, digits and hyphens`;
  if (skills.length === 0) return 'an agent needs at least one @Skill method';
  for (const [index, { id, input, concurrency }] of skills.entries()) {
    if (!SKILL_ID.test(id)) return `the skill id "${id}" may hold only letters, digits, "_", "." and "-"`;
    if (skills.findIndex((other) => other.id === id) < index) return `two skills have the id "${id}"`;
    if (input && !(input instanceof z.ZodObject)) return `the input of "${id}" must be a z.object()`;
    if (concurrency !== undefined && !z.int32().positive().safeParse(concurrency.limit).success)
      return `the concurrency of "${id}" needs a limit that is a whole number, 1 or more`;
  }
  return undefined;
}
