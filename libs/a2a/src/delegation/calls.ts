import { setImmediate as nextTurn } from 'node:timers/promises';
import { CallFailure } from '../agent/failures.js';
import type { CallOptions, CallResult } from '../agent/task-context.js';
import type { CallRecord } from '../journal/entries.js';
import { keyOf } from '../journal/keys.js';
import type { Part } from '../protocol/model.js';
import { Call } from './call.js';
import type { Delegator } from './delegator.js';
import { openChildren } from './open-children.js';
import type { Parent } from './parent.js';

/** The calls of one run. It gives each a key that the next run will give it too. */
export class Calls {
  /** As this run knows them, which may be more than it could commit. */
  readonly records: Map<string, CallRecord>;

  private readonly made = new Map<string, Call>();
  private readonly repeats = new Map<string, number>();
  private readonly open = new Set<string>();
  /** Calls of earlier runs, keyed by their input, that this one has not made yet. */
  private readonly awaited: Set<CallRecord>;

  constructor(
    private readonly parent: Parent,
    private readonly delegator: Delegator,
  ) {
    this.records = new Map(parent.run.record.calls);
    const earlier = [...this.records.values()];
    for (const record of earlier) this.track(record);
    this.awaited = new Set(earlier.filter(({ key, inputDigest }) => key.includes(`#${inputDigest.slice(0, 8)}`)));
  }

  async call(skill: string, input: Part[], options: CallOptions): Promise<CallResult> {
    const inputDigest = keyOf(input);
    const key = options.key ?? this.keyFor(`${skill}#${inputDigest.slice(0, 8)}`);
    const recorded = this.records.get(key);
    this.checkHops(key);
    if (recorded) this.awaited.delete(recorded);
    else if (!options.key && this.awaited.size > 0) await this.checkReplay(skill, key);

    const record: CallRecord = recorded
      ? { ...recorded, attempts: structuredClone(recorded.attempts) }
      : { key, skill, inputDigest, state: 'working', attempts: [], answered: 0 };
    const { run } = this.parent;
    const call = new Call(record, input, options, this.parent, this.delegator, (action, detail) => {
      this.records.set(key, record);
      this.track(record);
      run.log.openCalls = this.open.size > 0;
      if (action) run.log.audit(action, { step: key, ...detail });
      run.write({ type: 'call', call: record });
    });
    this.made.set(key, call);
    return call.result();
  }

  async detach(): Promise<void> {
    await Promise.all([...this.made.values()].map((call) => call.detach()));
  }

  /** Parallel calls may be reached in any order, so the key comes from the input, and counts only true repeats. */
  private keyFor(base: string): string {
    const repeat = (this.repeats.get(base) ?? 0) + 1;
    this.repeats.set(base, repeat);
    return repeat === 1 ? base : `${base}.${repeat}`;
  }

  private track(record: CallRecord): void {
    if (openChildren(record).length > 0) this.open.add(record.key);
    else this.open.delete(record.key);
  }

  private checkHops(step: string): void {
    const { row, turn } = this.parent.run.record;
    const { MAX_HOPS } = this.delegator.settings;
    if ((turn.origin.hops ?? 0) < MAX_HOPS) return;
    const chain = [...turn.origin.actors.toReversed(), row.agent].join(' → ');
    throw new CallFailure(`Delegation loop: the limit of ${MAX_HOPS} hops was reached (${chain})`, {
      code: 'delegation_loop',
      step,
    });
  }

  /** An input that differs from run to run would make a second call in place of the first, and repeat its effects. */
  private async checkReplay(skill: string, step: string): Promise<void> {
    // Parallel branches replay their recorded calls without waiting for anything.
    await nextTurn();
    if (![...this.awaited].some((record) => record.skill === skill)) return;
    const { effects } = await this.delegator.directory.resolve(skill, this.parent.run.caller, {});
    if (effects === 'none') return;
    const reason = `The input for ${skill} differs from the one in this task's earlier run. Compute it in task.step, or give the call a key`;
    throw new CallFailure(reason, { code: 'input_changed', step });
  }
}
