import { AsyncLocalStorage } from 'node:async_hooks';
import type { AnswerEntry, CallEntry, ResolvedEntry, StepEntry, StepFailedEntry, WaitEntry } from '../log/entries.js';
import { EffectGuard } from './effect-guard.js';
import { type Execution, halt } from './execution.js';
import { OutcomeOrder } from './outcome-order.js';
import { isUndoKey } from './undos.js';

type OutcomeEntry = StepEntry | StepFailedEntry | CallEntry | AnswerEntry | WaitEntry | ResolvedEntry;

export interface Recorded<Entry> {
  entry: Entry;
  position: number;
}

/** The steps and streams around the current code, outermost first. Other executions can inherit the context, hence `owner`. */
const enclosing = new AsyncLocalStorage<{ owner: symbol; keys: string[] }>();

/** Leads an execution along the path that the task's earlier executions recorded, and keeps the record fit for the next. */
export class Replay {
  readonly order = new OutcomeOrder();
  readonly guard: EffectGuard;

  private readonly owner = Symbol();
  /** For each step its failures and then its result. For each call, question and wait, its latest entry. */
  private readonly outcomes = new Map<string, Recorded<OutcomeEntry>[]>();
  /** The position of the latest `caught` entry that names each key. */
  private readonly caughtAt = new Map<string, number>();
  /** Failures that the skill has been given, and has not yet gone on from, each with the step that it is within. */
  private readonly thrown = new Map<string, string | undefined>();

  constructor(
    private readonly execution: Execution,
    patienceMs: number,
    /** Whether a step's work may take steps or make calls of its own. */
    private readonly mayNest: boolean,
  ) {
    this.guard = new EffectGuard(execution, patienceMs);
    execution.record.replayEntries.forEach((entry, position) => {
      if (entry.type === 'caught') {
        for (const key of entry.keys) this.caughtAt.set(key, position);
      } else if (
        entry.type === 'call' ||
        entry.type === 'answer' ||
        entry.type === 'wait' ||
        entry.type === 'resolved'
      ) {
        this.outcomes.set(`${entry.type} ${entry.type === 'call' ? entry.call.key : entry.key}`, [{ entry, position }]);
      } else if (entry.type !== 'step-started') {
        const tries = this.outcomes.get(`step ${entry.key}`) ?? [];
        this.outcomes.set(`step ${entry.key}`, tries);
        tries.push({ entry, position });
      }
    });
  }

  /** The key of the step or stream whose work is calling. */
  get within(): string | undefined {
    return this.enclosingKeys.at(-1);
  }

  /** An undoing replays the skill up to where it stopped. Past that, only the code of an undo may do anything. */
  get isPastEnd(): boolean {
    return this.execution.undoing && !this.isInUndo;
  }

  get isInUndo(): boolean {
    return isUndoKey(this.enclosingKeys[0]);
  }

  get enclosingKeys(): string[] {
    const store = enclosing.getStore();
    return store?.owner === this.owner ? store.keys : [];
  }

  /** Runs the work of a step or stream, so that the steps and calls which it makes know where they are. */
  enclose<Result>(key: string, work: () => Result): Result {
    return this.mayNest ? enclosing.run({ owner: this.owner, keys: [...this.enclosingKeys, key] }, work) : work();
  }

  /** Resolves when the calling code may begin the effect with this key. */
  clearance(key: string): Promise<void> | undefined {
    return this.execution.undoing ? undefined : this.guard.clearance(key, this.enclosingKeys);
  }

  /** The outcome of the step's next recorded try. */
  nextTry(key: string): Recorded<StepEntry | StepFailedEntry> | undefined {
    const tries = this.outcomes.get(`step ${key}`);
    // An undo is repeated until it succeeds, so what failed within it is tried again.
    return (this.isInUndo ? tries?.find(({ entry }) => entry.type === 'step') : tries?.shift()) as
      Recorded<StepEntry | StepFailedEntry> | undefined;
  }

  /** Whether a step or call with this key was recorded within another step. An undoing skips the undos that are done. */
  isRecordedElsewhere(key: string): boolean {
    const step = this.outcomes.get(`step ${key}`)?.[0]?.entry as StepEntry | StepFailedEntry | undefined;
    const recorded = step ?? this.call(key)?.entry.call;
    return recorded !== undefined && recorded.within !== this.within;
  }

  call(key: string): Recorded<CallEntry> | undefined {
    return this.outcomes.get(`call ${key}`)?.[0] as Recorded<CallEntry> | undefined;
  }

  answer(key: string): Recorded<AnswerEntry> | undefined {
    return this.outcomes.get(`answer ${key}`)?.[0] as Recorded<AnswerEntry> | undefined;
  }

  wait(key: string): WaitEntry | undefined {
    return this.outcomes.get(`wait ${key}`)?.[0]?.entry as WaitEntry | undefined;
  }

  resolution(key: string): Recorded<ResolvedEntry> | undefined {
    return this.outcomes.get(`resolved ${key}`)?.[0] as Recorded<ResolvedEntry> | undefined;
  }

  /** Resolves when the skill may be given this recorded outcome. */
  async turnOf({ position }: Recorded<unknown>): Promise<void> {
    await this.order.recorded(position);
    if (this.execution.ended) await halt();
  }

  /** The skill is about to be given a failure, which is new or the one recorded at `position`. */
  throwing(key: string, position = Infinity): void {
    if (position > (this.caughtAt.get(key) ?? -1)) this.thrown.set(key, this.within);
  }

  /** The skill has reached a step, call or question with no record, which may rest on the failures before it. */
  advance(): void {
    if (this.thrown.size === 0 || this.execution.ended) return;
    // Code outside a step sees only that step's outcome, so it rests on no failure within the step.
    const visible = [undefined, ...this.enclosingKeys];
    const keys = [...this.thrown].filter(([, within]) => visible.includes(within)).map(([key]) => key);
    if (keys.length > 0) this.execution.write({ type: 'caught', keys });
    for (const key of keys) this.thrown.delete(key);
  }
}
