import { CallFailure, type CallOptions, type CallResult } from '#agent';
import { copyJson, isTerminal, type Metadata, type Part } from '#protocol';
import { halt } from '../execution/execution.js';
import type { Recorded } from '../execution/replay.js';
import type { Undos } from '../execution/undos.js';
import type { CallEntry, CallRecord } from '../log/entries.js';
import { keyOf } from '../log/keys.js';
import { resultOf } from './call-result.js';
import { Call } from './call.js';
import { carriedOver } from './carry-over.js';
import type { Delegator } from './delegator.js';
import { openChildren } from './open-children.js';
import type { Parent } from './parent.js';

/** The calls of one execution. It gives each a key that the next execution will give it too. */
export class Calls {
  /** As this execution knows them, which may be more than it could commit. */
  readonly records: Map<string, CallRecord>;

  private readonly made = new Map<string, Call>();
  private readonly repeats = new Map<string, number>();
  private readonly open = new Set<string>();

  constructor(
    private readonly parent: Parent,
    private readonly delegator: Delegator,
    private readonly undos: Undos,
  ) {
    this.records = new Map(parent.execution.record.calls);
    for (const record of this.records.values()) this.track(record);
  }

  async call(skill: string, input: Part[], options: CallOptions): Promise<CallResult> {
    const { execution, replay } = this.parent;
    const inputDigest = keyOf(input);
    const key = options.key ?? this.keyFor(`${skill}#${inputDigest.slice(0, 8)}`);
    const recorded = this.recorded(key);
    if (options.undo) this.addUndo(key, options.undo);
    if (replay.isPastEnd && !(recorded && isTerminal(recorded.entry.call.state))) {
      options.onIdle?.();
      return halt();
    }
    this.checkHops(key);
    replay.guard.pass(key);
    if (!recorded) replay.advance();

    const record: CallRecord = recorded
      ? { ...recorded.entry.call, attempts: copyJson(recorded.entry.call.attempts) }
      : { key, skill, inputDigest, within: replay.within, state: 'working', attempts: [], answered: 0 };
    if (options.undo) record.undo = true;
    const ended = isTerminal(record.state) ? recorded : undefined;
    let turn = ended && replay.turnOf(ended);
    const store = (action?: string, detail?: Metadata): void => {
      this.records.set(key, record);
      this.track(record);
      execution.log.openCalls = this.open.size > 0;
      if (action) execution.log.audit(action, { step: key, ...detail });
      // One copy of the answer is enough, and the log's is the one that is charged for.
      record.parts = execution.write({ type: 'call', call: record }).call.parts;
      if (isTerminal(record.state))
        turn ??= replay.order.written(record.attempts.at(-1)?.foreign && execution.committed());
    };
    const call = new Call(record, input, options, this.parent, this.delegator, store, () => this.isReplayable);
    this.made.set(key, call);
    try {
      return await call.result();
    } finally {
      await turn;
      if (record.error) replay.throwing(key, ended?.position);
    }
  }

  async detach(): Promise<void> {
    await Promise.all([...this.made.values()].map((call) => call.detach()));
  }

  /**
   * Parallel calls may be reached in any order, so the key comes from the input, and counts only true repeats. A key
   * that was recorded within another step stays that step's, since a rerun may skip it.
   */
  private keyFor(base: string): string {
    const { replay } = this.parent;
    const { within } = replay;
    const counter = JSON.stringify([base, within]);
    for (let repeat = (this.repeats.get(counter) ?? 0) + 1; ; repeat++) {
      const key = repeat === 1 ? base : `${base}.${repeat}`;
      if (this.made.has(key) || (replay.call(key)?.entry.call.within ?? within) !== within) continue;
      this.repeats.set(counter, repeat);
      return key;
    }
  }

  /** An undo is repeated until it succeeds, so a call that failed within it is taken up again. */
  private recorded(key: string): Recorded<CallEntry> | undefined {
    const { replay } = this.parent;
    const recorded = replay.call(key);
    if (!recorded?.entry.call.error || !replay.isInUndo) return recorded;
    return { ...recorded, entry: { type: 'call', call: carriedOver(recorded.entry.call) } };
  }

  private addUndo(key: string, undo: NonNullable<CallOptions['undo']>): void {
    this.undos.add(key, this.parent.replay.enclosingKeys, () => {
      const record = this.records.get(key);
      return undo(record?.state === 'completed' ? resultOf(record) : undefined);
    });
  }

  /** A skill whose input to a call differs between executions would start a new child each time that it parked. */
  private get isReplayable(): boolean {
    return [...this.open].every((key) => this.made.has(key));
  }

  private track(record: CallRecord): void {
    if (openChildren(record).length > 0) this.open.add(record.key);
    else this.open.delete(record.key);
  }

  private checkHops(step: string): void {
    const { row, turn } = this.parent.execution.record;
    const { MAX_HOPS } = this.delegator.settings;
    if ((turn.origin.hops ?? 0) < MAX_HOPS) return;
    const chain = [...turn.origin.actors.toReversed(), row.agent].join(' → ');
    throw new CallFailure(`Delegation loop: the limit of ${MAX_HOPS} hops was reached (${chain})`, {
      code: 'delegation_loop',
      step,
    });
  }
}
