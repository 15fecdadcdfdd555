import { z } from 'zod';
import { STATE_NAMES } from '#protocol/states';
import { tokensSchema } from './usage.js';

export const taskState = z.enum(STATE_NAMES);
const runState = taskState.exclude(['submitted']);
const time = z.iso.datetime();

export const partSchema = z
  .object({
    text: z.string().optional(),
    data: z.unknown().optional(),
    raw: z.string().optional().describe('Bytes, in base64.'),
    url: z.string().optional(),
    filename: z.string().optional(),
    mediaType: z.string().optional(),
    metadata: z.looseObject({}).optional(),
  })
  .meta({ id: 'ContentPart', description: 'An A2A part: one of `text`, `data`, `raw` and `url`.' });

export const artifactSchema = z.object({
  artifactId: z.string(),
  name: z.string().optional(),
  description: z.string().optional(),
  parts: z.array(partSchema),
  metadata: z.looseObject({}).optional(),
  extensions: z.array(z.string()).optional(),
});

const choiceSchema = z.object({
  agent: z.string(),
  skill: z.string(),
  confidence: z.number(),
  method: z.string().describe('`explicit`, `classifier`, `embeddings`, `model` or `follow-up`.'),
  reason: z.string(),
});

const intentSchema = choiceSchema.extend({
  id: z.string(),
  text: z.string().describe('The words that are sent to the agent.'),
  needs: z.array(z.string()).readonly(),
  chosenBy: z
    .enum(['words', 'guess', 'agent'])
    .optional()
    .describe('Set unless the caller named or confirmed the skill.'),
});

export const routingSchema = z
  .object({
    selected: z.array(intentSchema).readonly().describe('Empty when nothing fits.'),
    candidates: z.array(choiceSchema).readonly().describe('The best five, best first.'),
    questions: z
      .array(z.object({ text: z.string(), options: z.array(intentSchema).readonly() }))
      .readonly()
      .describe('What the orchestrator asks before it runs a doubtful choice.'),
    declined: z.array(choiceSchema).readonly().describe('What the request said not to do.'),
    unserved: z.array(z.string()).readonly().optional().describe('Parts of the request that no skill fits.'),
    smallTalk: z
      .enum(['capabilities', 'greeting', 'thanks', 'farewell'])
      .optional()
      .describe('Set when the orchestrator answers by itself.'),
    missingScopes: z
      .array(z.string())
      .readonly()
      .optional()
      .describe('What the caller lacks for a part of the request.'),
    notes: z.array(z.string()).readonly().describe('Each stage that failed, and what stood in for it.'),
  })
  .meta({ id: 'Routing' });

const errorSchema = z.object({
  code: z.string(),
  message: z.string(),
  agent: z.string().optional(),
  step: z.string().optional(),
});

const attemptSchema = z.object({
  agent: z.string(),
  skill: z.string(),
  version: z.string(),
  taskId: z.string().optional().describe('The task at the agent.'),
  startedAt: time,
  endedAt: time.optional(),
  failure: errorSchema.pick({ code: true, message: true }).optional().describe('Why it gave no answer.'),
  fallback: z.boolean().optional(),
});

export const stepSchema = z
  .object({
    id: z.string().describe('`a.b` is the step `b` of the workflow that `a` runs, and `a[0]` is an item of `a`.'),
    agent: z.string().optional().describe('The agent that was tried last. Unset until one is known.'),
    skill: z.string().describe('For a step that waits, the kind of wait.'),
    wait: z.enum(['sleep', 'approval', 'callback']).optional().describe('Set if the step waits, and calls no skill.'),
    state: z.enum([...runState.options, 'pending', 'skipped']),
    needs: z.array(z.string()).readonly().describe('Each is the `id` or a `within` of the steps that come first.'),
    within: z.array(z.string()).optional().describe('The steps that this one is an item or a part of.'),
    inherited: z.boolean().optional().describe('Set if an earlier run did it, which this one retries.'),
    attempts: z.int(),
    attemptLog: z.array(attemptSchema),
    startedAt: time.optional(),
    endedAt: time.optional(),
    text: z.string().optional(),
    data: z.unknown().optional(),
    files: z.array(partSchema).optional(),
    error: errorSchema.optional(),
    undo: z
      .object({ skill: z.string(), state: runState, error: errorSchema.optional() })
      .optional()
      .describe('The call that reverses the step, once it has begun.'),
  })
  .meta({ id: 'Step' });

/** A step without its place in a graph: what any task delegated. */
export const callSchema = stepSchema.omit({ needs: true, within: true });

const suggestionSchema = z.object({
  agent: z.string(),
  skill: z.string(),
  description: z.string(),
  example: z.string().optional().describe("A request that the skill serves, in the caller's language if it has one."),
});

const waitingForSchema = z.object({
  kind: z.enum(['question', 'sleep', 'callback', 'approval']),
  key: z.string(),
  agent: z.string().describe('The agent whose skill waits.'),
  until: time.optional().describe('When the sleep ends, or the wait times out.'),
});

export const runSchema = z
  .object({
    taskId: z.string(),
    contextId: z.string(),
    traceId: z.string(),
    state: runState,
    request: z.string().describe('The text that began it, up to 2,000 characters.'),
    answer: z.string().describe('While the run waits, the question. While it works, empty.'),
    question: z.array(partSchema).optional().describe('All the parts of the question.'),
    questionMetadata: z
      .record(z.string(), z.unknown())
      .optional()
      .describe('What the agent sent beside them, such as a schema or choices.'),
    waitingFor: z.array(waitingForSchema).optional().describe('What the run waits for, however deep in its calls.'),
    usage: tokensSchema.optional().describe('What models have used for it, over all of its children.'),
    undo: z.enum(['running', 'done', 'failed']).optional().describe("How far the undoing of a run's steps has come."),
    steps: z.array(stepSchema),
    routing: routingSchema.optional(),
    workflow: z.object({ name: z.string(), version: z.int() }).optional(),
    output: z.unknown().optional().describe("The workflow's output."),
    suggestions: z.array(suggestionSchema).optional(),
    error: errorSchema.optional(),
    retryOf: z.string().optional(),
    retriedBy: z.string().optional().describe('Its retry. Only `GET` gives this.'),
    createdAt: time,
    updatedAt: time,
  })
  .meta({ id: 'Run' });

export const runEventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('routing'), routing: routingSchema }),
  z.object({ type: z.literal('step'), step: callSchema.partial({ skill: true }) }),
  z.object({
    type: z.literal('artifact'),
    artifact: artifactSchema,
    append: z.boolean().describe('False replaces whatever the artifact held.'),
    lastChunk: z.boolean(),
  }),
  z.object({
    type: z.literal('status'),
    state: runState,
    text: z.string(),
    waitingFor: z.array(waitingForSchema).optional(),
  }),
  z.object({ type: z.literal('run'), run: runSchema }),
]);

/** One server-sent event. OpenAPI 3.0 cannot give a schema for the JSON inside a string. */
export const runFrameSchema = z.object({
  id: z.string().optional().describe('Send it as `Last-Event-ID` to continue after this event.'),
  event: z.string().optional().describe('`error` if the stream failed. Its data is then a problem document.'),
  data: z
    .string()
    .describe(
      `JSON, one of: ${runEventSchema.options
        .map(({ shape: { type, ...fields } }) => `\`{ type: "${type.value}", ${Object.keys(fields).join(', ')} }\``)
        .join(', ')}.`,
    ),
});

export type TaskState = z.output<typeof taskState>;
export type Part = z.output<typeof partSchema>;
export type Artifact = z.output<typeof artifactSchema>;
export type Choice = z.output<typeof choiceSchema>;
export type Routing = z.output<typeof routingSchema>;
export type Attempt = z.output<typeof attemptSchema>;
export type Step = z.output<typeof stepSchema>;
export type Call = z.output<typeof callSchema>;
export type Suggestion = z.output<typeof suggestionSchema>;
export type Run = z.output<typeof runSchema>;
export type RunEvent = z.output<typeof runEventSchema>;
