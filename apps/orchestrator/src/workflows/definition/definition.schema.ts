import semver from 'semver';
import { z } from 'zod';
import { millisecondsOf } from '#agent';
import { duration } from '#config';

const MOST_STEPS = 5000;

export const workflowName = z
  .string()
  .regex(/^[A-Za-z\d][\w-]{0,63}$/, 'expected up to 64 letters, digits, _ and -')
  .meta({ example: 'unit_circle' });

const identifier = z
  .string()
  .regex(/^[A-Za-z_][\w-]{0,63}$/, 'expected a letter, then up to 63 letters, digits, _ and -');
const skill = z.string().trim().min(1).max(256);

/** People leave the brackets off a list of one. */
const oneOrMany = (item: z.ZodString) =>
  z.union([z.array(item), item.transform((one) => [one])], 'expected a name, or a list of names').default([]);

/** A key with nothing after it is null in YAML, and counts as left out. Only `input` and `output` can mean null. */
const withoutBlanks = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((given) => {
    if (!z.core.util.isPlainObject(given)) return given;
    const kept = Object.entries(given).filter(([key, value]) => value !== null || key === 'input' || key === 'output');
    return Object.fromEntries(kept);
  }, schema);

/** A bare number could be seconds or milliseconds. */
const spanUpTo = (longest: string) =>
  z
    .string('expected a duration with a unit, such as 500ms, 30s or 5m')
    .pipe(duration)
    .pipe(z.number().max(millisecondsOf(longest), `expected at most ${longest}`));
const span = spanUpTo('24h');
const waitSpan = spanUpTo('100y');

const approval = z.strictObject({
  text: z.string('expected the words that the approver sees').min(1),
  data: z.unknown().optional(),
  scope: z.string('expected the scope that an approver needs').regex(/^\S+$/, 'expected one scope'),
  timeout: waitSpan.optional(),
});

const undo = z.strictObject({
  skill: z.string('expected the skill that reverses the step').pipe(skill),
  input: z.unknown().refine((input) => input !== undefined, 'expected what to send to that skill'),
});

const retry = z.union(
  [
    z.strictObject({ attempts: z.int().min(1).max(20), backoff: span.optional() }),
    z
      .int()
      .min(0)
      .max(19)
      .transform((retries) => ({ attempts: retries + 1, backoff: undefined })),
  ],
  'expected a number of retries up to 19, or { attempts: 3, backoff: 1s }',
);

const version = z
  .union([z.string(), z.int().transform(String)], 'expected a semver range in quotes, such as "1.2" or "^2.0.0"')
  .refine((range) => semver.validRange(range) !== null, 'expected a semver range, such as ^1.2.0');

const stepSchema = z.strictObject({
  id: identifier,
  description: z.string().optional(),
  skill: skill.optional().describe('`skill`, `agent/skill`, or the name of another workflow.'),
  sleep: waitSpan.optional().describe('Waits for this long, in place of a skill.'),
  approval: withoutBlanks(approval).optional().describe("Waits for someone else's decision, in place of a skill."),
  callback: withoutBlanks(z.strictObject({ timeout: waitSpan.optional() }))
    .optional()
    .describe('Waits for a POST to `steps.ID.url`, in place of a skill.'),
  undo: undo.optional().describe('Reverses the step if the run fails or is canceled.'),
  agent: skill.optional(),
  version: version.optional().describe("A range of the agent's versions."),
  needs: oneOrMany(z.string()).describe('The steps that must end first.'),
  input: z
    .unknown()
    .optional()
    .describe("Sent as text if a string, else as data. Unset, the item or the run's request."),
  files: z.unknown().optional().describe('File parts to send with it.'),
  when: z.union([z.string(), z.boolean()], 'expected an expression').optional(),
  forEach: z.union([z.string(), z.array(z.unknown())], 'expected an expression or a list').optional(),
  timeout: span.optional().describe('For one attempt.'),
  retry: retry.optional(),
  fallback: oneOrMany(skill).describe('Skills to try in its place.'),
  optional: z.boolean('expected true or false').default(false).describe('The run goes on if it fails.'),
});

const inputSchema = z.strictObject({
  type: z.enum(['string', 'number', 'boolean', 'array', 'object']),
  description: z.string().max(1000).optional(),
  default: z.unknown().optional(),
});

const workflowSchema = z.strictObject(
  {
    name: z.string().optional().describe('If given, it must be the name under which the workflow is saved.'),
    description: z.string().max(2000).default('').describe('What it does. The router reads it.'),
    tags: z.array(z.string().max(100)).max(50).default([]),
    examples: z.array(z.string().max(500)).max(100).default([]).describe('Requests as people would word them.'),
    inputs: z.record(identifier, withoutBlanks(inputSchema)).optional(),
    steps: z.array(withoutBlanks(stepSchema), 'expected a list of steps').min(1).max(MOST_STEPS),
    output: z.unknown().optional().describe('The result, for programs.'),
    answer: z.string().optional().describe('The result, for people.'),
  },
  { error: (issue) => (issue.code === 'invalid_type' ? 'expected a workflow: a mapping with `steps`' : undefined) },
);

export const definitionSchema = withoutBlanks(workflowSchema);

export type Definition = z.output<typeof definitionSchema>;
export type StepDefinition = z.output<typeof stepSchema>;
export type InputDefinition = z.output<typeof inputSchema>;
