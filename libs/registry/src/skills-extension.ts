import { z } from 'zod';
import type { SkillOptions } from '#agent';
import { effectsSchema, jsonSchema } from '#api';
import type { AgentExtension } from '#protocol';

/** Says what A2A's card cannot: whether a skill is safe to repeat, and the shape of its data. */
const SKILLS_EXTENSION = 'urn:rookery:extension:skills:v1';

const paramsSchema = z.object({
  deduplicates: z.boolean().default(false),
  skills: z
    .record(
      z.string(),
      z.object({
        effects: effectsSchema.default('unknown'),
        confirm: z.boolean().optional(),
        routable: z.boolean().optional(),
        scopes: z.array(z.string()).default([]),
        inputSchema: jsonSchema.optional(),
        outputSchema: jsonSchema.optional(),
      }),
    )
    .default({}),
});

export type SkillsExtension = z.output<typeof paramsSchema>;

export function skillsExtension(skills: readonly SkillOptions[], deduplicates: boolean): AgentExtension {
  const described = skills.map(({ id, effects = 'unknown', confirm = true, routable, scopes = [], input, output }) => {
    const inputSchema = input && z.toJSONSchema(input, { io: 'input', unrepresentable: 'any' });
    const outputSchema = output && z.toJSONSchema(output, { io: 'output', unrepresentable: 'any' });
    return [
      id,
      {
        effects,
        ...(effects !== 'none' && { confirm }),
        ...(routable !== undefined && { routable }),
        scopes,
        inputSchema,
        outputSchema,
      },
    ] as const;
  });
  return {
    uri: SKILLS_EXTENSION,
    description: "Each skill's effects, scopes and JSON Schemas, and whether a repeated messageId is deduplicated.",
    params: { deduplicates, skills: Object.fromEntries(described) },
  };
}

/** Reads any agent's card. One without a sound extension promises nothing. */
export function readSkillsExtension(card: {
  capabilities?: { extensions?: readonly { uri: string; params?: unknown }[] };
}): SkillsExtension {
  const extension = card.capabilities?.extensions?.find(({ uri }) => uri === SKILLS_EXTENSION);
  return paramsSchema.safeParse(extension?.params).data ?? { deduplicates: false, skills: {} };
}
