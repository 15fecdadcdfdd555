import { z } from 'zod';
import { type CallOptions, Content, type Output, partsOf } from '#agent';
import { partSchema } from '#api';
import type { Part } from '#protocol';
import { type RunContext, StepFailure, type StepPosition } from '../run-state/run-context.js';
import type { LazyRequest } from '../run-state/run-memory.js';
import { itemId, partId, type StepError, undoId } from '../run-state/run-record.js';
import type { Step, Workflow } from '../workflows/definition/workflow.js';
import type { Scope } from '../workflows/expressions/expression.js';
import { asText } from '../workflows/expressions/template.js';
import { toCel } from '../workflows/expressions/values.js';
import { render, renderAs } from './render.js';
import { joinAnswers, wordsOf } from './results.js';
import { schedule, settle } from './schedule.js';
import { WorkflowWaits } from './workflow-waits.js';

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

const about = partSchema.pick({ filename: true, mediaType: true, metadata: true }).shape;
const filesSchema = z.array(z.union([z.object({ raw: z.base64(), ...about }), z.object({ url: z.url(), ...about })]));

/**
 * One pass through a workflow. Expressions give the same values every time and calls are recorded, so after a crash
 * or a question the next pass comes to the same place with nothing done twice.
 */
export class WorkflowInterpreter {
  private readonly results = new Map<string, Content>();
  private readonly steps = new Map<string, unknown>();
  private readonly scope: Scope;
  private readonly waits: WorkflowWaits;

  constructor(
    private readonly run: RunContext,
    private readonly position: StepPosition,
    private readonly workflow: Workflow,
    private readonly request: Content,
    input: unknown,
    private readonly perform: Perform,
  ) {
    this.scope = { input: toCel(input), steps: this.steps };
    this.waits = new WorkflowWaits(run, position.id, workflow);
  }

  /** Gives the workflow's answer as text, and its output as data. */
  async execute(): Promise<Content> {
    const { workflow } = this;
    this.run.reserve(workflow.steps.length);
    const [failure] = (await schedule(workflow.steps, (step) => this.step(step))).values();
    if (failure) throw failure;

    return this.run.compute(() => this.result());
  }

  private result(): Content {
    const { workflow } = this;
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
    const outcome: Outcome =
      ending instanceof StepFailure ? { state: 'failed', result: NOTHING, error: ending.error } : ending;
    this.results.set(step.id, step.wait ? NOTHING : outcome.result);
    this.steps.set(step.id, toCel(fieldsOf(outcome)));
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

  private async once(step: Step, position: StepPosition, scope: Scope): Promise<Content> {
    if (step.wait) return this.waits.wait(step, position.id, scope);
    const { version, timeout, retry, fallback, undo } = step;
    const options: CallOptions = {
      version,
      timeoutMs: timeout,
      fallback,
      retry: retry && { attempts: retry.attempts, backoffMs: retry.backoff },
      undo: undo && ((result) => this.undo(step, position, scope, result)),
    };
    const urls = await this.waits.urlsFor(step);
    const request = () => this.run.compute(() => this.requestOf(step, scope, urls));
    return this.run.keep(await this.perform(step, position, request, options));
  }

  /** In an undo, the step stands for the one call that is reversed. With no result, it counts as failed. */
  private undo({ id, undo }: Step, position: StepPosition, scope: Scope, result?: Content): Promise<unknown> {
    const fields = fieldsOf({ state: result ? 'completed' : 'failed', result: result ?? NOTHING });
    const input = render('undo.input', undo!.input, this.adding(scope, [[id, fields]]));
    return this.run.task.call(undo!.skill, input as Output, { key: undoId(position.id) });
  }

  /** The scope with more fields on some steps, for one template alone. */
  private adding(scope: Scope, additions: [id: string, fields: object][]): Scope {
    if (additions.length === 0) return scope;
    const steps = new Map(this.steps);
    for (const [id, fields] of additions) {
      const known = steps.get(id) as Map<string, unknown> | undefined;
      steps.set(id, new Map([...(known ?? []), ...(toCel(fields) as Map<string, unknown>)]));
    }
    return { ...scope, steps };
  }

  private requestOf({ input, files }: Step, scope: Scope, urls: [id: string, { url: string }][]): Content {
    const parts = input ? partsOf(render('input', input, this.adding(scope, urls)) as Output) : this.request.parts;
    if (!files) return new Content(parts);
    const attached = renderAs(filesSchema, 'a list of file parts, each with `raw` or `url`', 'files', files, scope);
    return new Content([...parts, ...attached]);
  }
}

/** What expressions read as `steps.ID`. */
function fieldsOf({ state, result: { text, data = null, files, parts }, error }: Outcome) {
  return { state, text, data, files, parts, error };
}
