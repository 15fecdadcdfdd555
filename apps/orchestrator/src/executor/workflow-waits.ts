import { type Callback, Content, TaskFailure } from '#agent';
import type { Part } from '#protocol';
import type { RunContext } from '../run-state/run-context.js';
import { partId } from '../run-state/run-record.js';
import type { Step, Workflow } from '../workflows/definition/workflow.js';
import type { Scope } from '../workflows/expressions/expression.js';
import { asText } from '../workflows/expressions/template.js';
import { render } from './render.js';

const now = () => new Date().toISOString();

/** The `sleep`, `approval` and `callback` steps of one pass through a workflow. */
export class WorkflowWaits {
  private readonly callbacks = new Map<string, Promise<Callback>>();

  constructor(
    private readonly run: RunContext,
    /** The workflow's place in the run. */
    private readonly id: string,
    private readonly workflow: Workflow,
  ) {}

  /** The URLs that a step's input holds, by the id of each callback's step. */
  urlsFor({ urls }: Step): Promise<[string, { url: string }][]> {
    return Promise.all(urls.map(async (id) => [id, { url: (await this.callback(id)).url }]));
  }

  /** @throws TaskFailure for an approval that is not given, and for a callback that does not come in time. */
  async wait(step: Step, id: string, scope: Scope): Promise<Content> {
    const { run } = this;
    const wait = step.wait!;
    // A retry inherits the decision that failed the step, so it asks under a key of its own.
    const isAskedAgain = step.approval && run.task.message.metadata?.retryOf !== undefined;
    const { key } = await run.record('waiting', id, () => ({
      wait,
      key: isAskedAgain ? `${id}#${run.task.id}` : id,
      at: now(),
    }));
    const parts = await this.outcomeOf(step, key, scope);
    await run.record('waited', id, () => ({ wait, parts, at: now() }));
    return new Content(parts);
  }

  private async outcomeOf({ id, sleep, approval }: Step, key: string, scope: Scope): Promise<Part[]> {
    if (approval) return this.approval(approval, key, scope);
    if (sleep !== undefined) return this.run.task.sleep(key, sleep).then(() => []);
    const data = await (await this.callback(id)).wait();
    if (data === undefined) throw new TaskFailure('No callback came in time', { code: 'callback_expired' });
    return data === null ? [] : [{ data }];
  }

  private async approval(approval: NonNullable<Step['approval']>, key: string, scope: Scope): Promise<Part[]> {
    const shown = await this.run.compute(() => ({
      text: asText(render('approval.text', approval.text, scope)),
      data: approval.data && render('approval.data', approval.data, scope),
    }));
    const decision = await this.run.task.approval(key, { ...approval, ...shown });
    if (decision.outcome === 'approved') return [{ data: decision }];
    const reason = decision.by ? `The approval was denied by ${decision.by.subject}` : 'Nobody decided in time';
    throw new TaskFailure(decision.comment ? `${reason}: ${decision.comment}` : reason, {
      code: `approval_${decision.outcome}`,
    });
  }

  /** A callback is made by the first step that needs it: one that sends its URL, or its own. */
  private callback(id: string): Promise<Callback> {
    let callback = this.callbacks.get(id);
    if (!callback) {
      callback = this.run.task.callback(
        partId(this.id, id),
        this.workflow.steps.find((step) => step.id === id)!.callback,
      );
      this.callbacks.set(id, callback);
    }
    return callback;
  }
}
