import { z } from 'zod';
import { fromJson } from '#protocol';
import { ModelError } from './model-error.js';

export type JsonSchema = Record<string, unknown>;

export function jsonSchemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _dialect, ...described } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    // Parsing drops other fields anyway, and vendors enforce only closed objects.
    override({ jsonSchema }) {
      if (jsonSchema.type === 'object') jsonSchema.additionalProperties ??= false;
    },
  });
  return described;
}

/** Whether OpenAI's strict mode takes this schema. It refuses a request whose schema is outside its subset. */
export function isStrict(schema: unknown): boolean {
  const { type, anyOf, $ref, $defs, items, properties, required, additionalProperties, ...rest } =
    schema as z.core.JSONSchema.BaseSchema;
  if (!(type ?? anyOf ?? $ref) || rest.oneOf || rest.allOf || rest.prefixItems || 'default' in rest) return false;
  const fields = Object.keys(properties ?? {});
  if (type === 'object' && (additionalProperties !== false || fields.length !== (required?.length ?? 0))) return false;
  return [anyOf ?? [], items ?? [], Object.values(properties ?? {}), Object.values($defs ?? {})].flat().every(isStrict);
}

/** The JSON object in an answer, which models like to wrap in a code fence or a sentence. */
export function objectIn(answer: string): unknown {
  const object = fromJson(answer.slice(answer.indexOf('{'), answer.lastIndexOf('}') + 1));
  if (!object) throw new ModelError('The model did not answer with a JSON object');
  return object;
}
