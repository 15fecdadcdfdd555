import { z } from 'zod';

type Definition = z.core.$ZodTypeDef & { coerce?: boolean; in?: z.core.$ZodType };

/**
 * The JSON Schema by which a callback's POST is checked, while no replica has the skill's own schema at hand. It must
 * refuse nothing that the skill's schema takes, so it leaves out the rules that JSON Schema would state more strictly.
 */
export function postSchemaOf(schema: z.ZodType): object {
  return z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override: ({ zodSchema, jsonSchema }) => {
      const definition: Definition = zodSchema._zod.def;
      const keepOnly = (kept?: string) => {
        for (const keyword of Object.keys(jsonSchema)) if (keyword !== kept) delete jsonSchema[keyword];
      };
      if (convertsInput(definition)) keepOnly();
      else if (rulesOf(definition).some(isUnstatable)) keepOnly('type');
      // The pattern is the whole rule, and the format's name may stand for a narrower one.
      else if (jsonSchema.pattern) delete jsonSchema.format;
    },
  });
}

function convertsInput({ coerce, type, in: first }: Definition): boolean {
  return coerce === true || type === 'catch' || first?._zod.def.type === 'transform';
}

/** A format, such as `z.email()`, is a rule itself. */
function rulesOf(definition: Definition): object[] {
  return [definition, ...(definition.checks ?? []).map((check) => check._zod.def)];
}

/** JSON Schema can neither rewrite a value before checking it, as `trim` does, nor give a pattern flags. */
function isUnstatable({ check, pattern }: { check?: string; pattern?: RegExp }): boolean {
  return check === 'overwrite' || Boolean(pattern?.flags);
}
