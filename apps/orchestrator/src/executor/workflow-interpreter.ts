import { z } from 'zod';
import { type CallOptions, Content, type Output, partsOf, TaskFailure } from '#agent';
import type { Part } from '#protocol';
import { type LazyRequest, type RunContext, StepFailure, type StepPosition } from '../run-state/run-context.js';
import { itemId, partId, type StepError } from '../run-state/run-record.js';
import type { Step, Workflow } from '../workflows/definition/workflow.js';
import type { Scope } from '../workflows/expressions/expression.js';
import { asText, type Template } from '../workflows/expressions/template.js';
import { ExpressionError, toCel } from '../workflows/expressions/values.js';
import { joinAnswers, wordsOf } from './results.js';
import { schedule, settle } from './schedule.js';

/** Has a step's skill or workflow serve a request. */
export type Perform = (
  step: Step,
  position: StepPosition,
  request: LazyRequest,
  options: CallOptions,
) => Promise<Content>;

interface Outcome {
  state: 'completed' | 'failed' | 'skipped';
  result: Content;
  error?: StepError;
}

const NOTHING = new Content([]);

const about = {
  filename: z.string().optional(),
  mediaType: z.string().optional(),
  metadata: z.looseObject({}).optional(),
};
const filesSchema = z.array(z.union([z.object({ raw: z.base64(), ...about }), z.object({ url: z.url(), ...about })]));

/**
 * One pass through a workflow. Expressions give the same values every time and calls are recorded, so after a crash
 * or a question the next pass comes to the same place with nothing done twice.
 */
export class WorkflowInterpreter {
  private readonly results = new Map<string, Content>();
  private readonly steps = new Map<string, unknown>();
  private readonly scope: Scope;

  constructor(
    private readonly run: RunContext,
    private readonly position: StepPosition,
    private readonly request: Content,
    input: unknown,
    private readonly perform: Perform,
  ) {
    this.scope = { input: toCel(input), steps: this.steps };
  }

  /** Gives the workflow's answer as text, and its output as data. */
  async execute(workflow: Workflow): Promise<Content> {
    this.run.reserve(workflow.steps.length);
    const [failure] = (await schedule(workflow.steps, (step) => this.step(step))).values();
    if (failure) throw failure;

    const output = workflow.output && render('output', workflow.output, this.scope);
    const text = workflow.answer
      ? asText(render('answer', workflow.answer, this.scope))
      : this.answer(workflow, output);
    return new Content(output === undefined ? [{ text }] : [{ text }, { data: output }]);
  }

  /** By default, an output that is text, or else what the last steps said. */
  private answer({ steps }: Workflow, output: unknown): string {
    if (typeof output === 'string') return output;
    const spoken = steps.filter(({ id }) => this.results.get(id)?.parts.length);
    const needed = new Set(spoken.flatMap(({ needs }) => needs));
    const last = spoken.filter(({ id }) => !needed.has(id)).map(({ id }) => this.results.get(id) ?? NOTHING);
    if (output !== undefined && last.every(({ text }) => !text)) return asText(output);
    return joinAnswers(last.map(wordsOf));
  }

  private async step(step: Step): Promise<void> {
    const { id, tolerated, within } = this.position;
    const position = { id: partId(id, step.id), tolerated: tolerated || step.optional, within };
    const ending = await settle(this.run.attempt(position, () => this.outcomeOf(step, position)));
    if (ending instanceof StepFailure && !step.optional) throw ending;
    const { state, result, error }: Outcome =
      ending instanceof StepFailure ? { state: 'failed', result: NOTHING, error: ending.error } : ending;
    const { text, data = null, files, parts } = result;
    this.results.set(step.id, result);
    this.steps.set(step.id, toCel({ state, text, data, files, parts, error }));
  }

  private async outcomeOf(step: Step, position: StepPosition): Promise<Outcome> {
    const { when, forEach } = step;
    if (when && !(await this.run.compute(() => renderAs(z.boolean(), 'true or false', 'when', when, this.scope)))) {
      await this.run.record('note', position.id, () => ({ kind: 'skipped' }));
      return { state: 'skipped', result: NOTHING };
    }
    if (!forEach) return { state: 'completed', result: await this.once(step, position, this.scope) };
    const items = await this.run.compute(() =>
      renderAs(z.array(z.unknown()), 'a list', 'forEach', forEach, this.scope),
    );
    return this.repeat(step, position, items);
  }

  /** The data is a list with an entry for each item. In an optional step, an item that failed gives null. */
  private async repeat(step: Step, position: StepPosition, items: unknown[]): Promise<Outcome> {
    this.run.reserve(items.length);
    await this.run.record('note', position.id, () => ({ kind: 'repeated', items: items.length }));
    const endings = await Promise.all(
      items.map((item, index) => {
        const at = { ...position, id: itemId(position.id, index) };
        const scope = { ...this.scope, item: toCel(item), index: BigInt(index) };
        return settle(this.run.attempt(at, () => this.once(step, at, scope)));
      }),
    );
    const failure = endings.find((ending) => ending instanceof StepFailure);
    if (failure && !step.optional) throw failure;
    const results = endings.map((ending) => (ending instanceof StepFailure ? NOTHING : ending));
    const parts: Part[] = [
      ...results.filter(({ text }) => text).map(({ text }) => ({ text })),
      { data: results.map(({ data }) => data ?? null) },
      ...results.flatMap(({ files }) => files),
    ];
    return { state: failure ? 'failed' : 'completed', result: new Content(parts), error: failure?.error };
  }

  private once(step: Step, position: StepPosition, scope: Scope): Promise<Content> {
    const { version, timeout, retry, fallback } = step;
    const options = {
      version,
      timeoutMs: timeout,
      fallback,
      retry: retry && { attempts: retry.attempts, backoffMs: retry.backoff },
    };
    return this.perform(step, position, () => this.run.compute(() => this.requestOf(step, scope)), options);
  }

  private requestOf({ input, files }: Step, scope: Scope): Content {
    const parts = input ? partsOf(render('input', input, scope) as Output) : this.request.parts;
    if (!files) return new Content(parts);
    const attached = renderAs(filesSchema, 'a list of file parts, each with `raw` or `url`', 'files', files, scope);
    return new Content([...parts, ...attached]);
  }
}

function render(key: string, template: Template, scope: Scope): unknown {
  try {
    return template(scope);
  } catch (error) {
    throw error instanceof ExpressionError ? wrong(key, error.message) : error;
  }
}

function renderAs<Value>(schema: z.ZodType<Value>, expected: string, key: string, template: Template, scope: Scope) {
  const { success, data } = schema.safeParse(render(key, template, scope));
  if (success) return data;
  throw wrong(key, `expected ${expected}`);
}

const wrong = (key: string, problem: string) => new TaskFailure(`${key}: ${problem}`, { code: 'expression_failed' });
