import { setImmediate as nextTurn } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { type Language, TaskFailure, type WaitingFor } from '#agent';
import type { AwaitedChild } from '#persistence';
import type { Metadata, Part, WaitingState } from '#protocol';
import { effectsOf } from '../log/effects-summary.js';
import type { StatusEntry } from '../log/entries.js';
import { keyOf } from '../log/keys.js';
import { statusEntry } from '../log/status.js';
import { MOST_LISTED_WAITS } from '../log/waiting-for.js';
import type { Execution } from './execution.js';
import { describeWait } from './wait-wording.js';

/** One branch of a skill that can do nothing for now. */
export interface Hold {
  /** The steps, calls and streams that it keeps from finishing, and that therefore do not count as at work. */
  blocks: readonly string[];
  waitingFor?: WaitingFor[];
  wakeAt?: number;
  /** Its event may have come already, and its wake-up been used. Parking before a look for it would be for good. */
  unchecked?: boolean;
  question?: { key: string; parts: Part[]; state: WaitingState; metadata?: Metadata };
  child?: AwaitedChild;
}

/** The execution's place among its agent's concurrent ones. */
export interface Slot {
  /** Whether other tasks of the agent are queued. */
  readonly isWanted: boolean;
  /** Lets another task have the slot, until the returned function has got one back. */
  lend(): () => Promise<void>;
}

/** How long a question waits for the steps and calls beside it, so that they need not be taken up again. */
const QUESTION_GRACE_MS = 1000;
/** How long all branches must have been held before the task parks. */
const QUIET_MS = 10;
/** A wait this short costs less in memory than a rerun does. */
const SHORTEST_PARKING_MS = 100;

/** Ends an execution once every branch of its skill is held: with a question, or by parking the task. */
export class Suspension {
  private readonly holds = new Set<Hold>();
  private activity = 0;
  private quiet?: NodeJS.Timeout;
  private grace?: NodeJS.Timeout;

  constructor(
    private readonly execution: Execution,
    readonly slot: Slot,
    /** False for a skill that must not run twice, and for a task whose caller could never come back for it. */
    readonly mayPark: boolean,
    private readonly language: () => Language,
  ) {}

  /** Gives the function that lifts the hold. */
  hold(hold: Hold): () => void {
    this.holds.add(hold);
    if (hold.question) this.grace ??= setTimeout(() => this.endGrace(), QUESTION_GRACE_MS).unref();
    this.execution.onActivity ??= () => this.reconsider();
    this.reconsider();
    return () => {
      this.holds.delete(hold);
      if (hold.question && !this.question) {
        clearTimeout(this.grace);
        this.grace = undefined;
      }
      this.reconsider();
    };
  }

  /** @throws TaskFailure if the skill cannot wait. */
  assertMayWait(what: string): void {
    if (this.mayPark) return;
    const reason = `This skill cannot wait for ${what}: that runs it again from the top, so it must declare its effects as "none" or "keyed", and answer with a task`;
    throw new TaskFailure(reason, { code: 'cannot_wait' });
  }

  /** The question that the caller has seen stays first, since an answer to it may be on its way. */
  private get question(): Hold['question'] {
    const questions = [...this.holds].flatMap(({ question }) => question ?? []);
    return questions.find(({ key }) => key === this.execution.record.question) ?? questions[0];
  }

  private reconsider(): void {
    const activity = ++this.activity;
    if (this.holds.size === 0) return;
    const suspendIfIdle = async (): Promise<void> => {
      // Work that has just finished may lead straight to more.
      await nextTurn();
      if (activity === this.activity && this.isIdle) this.suspend();
    };
    clearTimeout(this.quiet);
    if (this.holds.size === 1 && this.question && this.wakeAt === Infinity) void suspendIfIdle();
    else this.quiet = setTimeout(() => void suspendIfIdle(), QUIET_MS);
  }

  private endGrace(): void {
    if (this.hasUncheckedWait && !this.execution.ended) this.grace?.refresh();
    else this.suspend();
  }

  private get hasUncheckedWait(): boolean {
    return [...this.holds].some(({ unchecked }) => unchecked);
  }

  private get isIdle(): boolean {
    if (this.hasUncheckedWait) return false;
    if (this.execution.isActingBeside(new Set([...this.holds].flatMap(({ blocks }) => blocks)))) return false;
    return this.question !== undefined || (this.mayPark && this.wakeAt - Date.now() > SHORTEST_PARKING_MS);
  }

  private get wakeAt(): number {
    return [...this.holds].reduce((first, { wakeAt = Infinity }) => Math.min(first, wakeAt), Infinity);
  }

  private suspend(): void {
    const { execution, question, wakeAt } = this;
    if (execution.ended || this.holds.size === 0) return;
    // A bare message cannot wait, so its question is all that it says.
    if (question && execution.record.row.hidden)
      return execution.end(statusEntry(execution.record.row, 'completed', question.parts));

    const status = this.status();
    const isNews = status !== undefined && !(execution.dormant && this.isShown(status));
    if (status && isNews && [...this.holds].every((hold) => hold.question)) return execution.end(status);
    if (!status) execution.showWorking();
    const children = [...this.holds].flatMap(({ child }) => child ?? []);
    execution.end({
      type: 'parking',
      status: isNews ? status : undefined,
      wakeAt: wakeAt < Infinity ? wakeAt : undefined,
      children,
    });
  }

  /** A task that only waits for slow children goes on showing what it showed. */
  private status(): StatusEntry | undefined {
    const { record } = this.execution;
    const { question } = this;
    const waits = [...this.holds].flatMap((hold) => hold.waitingFor ?? []);
    if (!question && waits.length === 0) return undefined;

    const others = waits.filter(({ kind }) => kind !== 'question').sort(byUrgency);
    const asked = question && {
      kind: 'question',
      key: question.key,
      agent: record.row.agent,
      until: waits.find(({ kind }) => kind === 'question')?.until,
    };
    const mayGoOn = [...this.holds].some((hold) => !hold.question);
    const waitingFor = mayGoOn ? [...(asked ? [asked] : []), ...others].slice(0, MOST_LISTED_WAITS) : undefined;
    // A caller that cancels now can then tell its own caller what was done.
    const { done } = effectsOf(record);
    // A task that wakes may put the same question again, and an answer to it is still good then.
    const questionId =
      question && (mayGoOn || record.parked || record.parkedMs > 0) ? keyOf(record.row.id, question.key) : undefined;
    const details = { waitingFor, questionId, done: done.length > 0 ? done : undefined };
    const metadata = Object.values(details).some(Boolean) ? { ...question?.metadata, ...details } : question?.metadata;
    if (question) return { ...statusEntry(record.row, question.state, question.parts, metadata), asks: question.key };
    const [first = waits[0]!] = others;
    const state = first.kind === 'approval' ? 'auth-required' : 'working';
    return statusEntry(record.row, state, [{ text: describeWait(first, this.language()) }], metadata);
  }

  private isShown({ state, message, asks }: StatusEntry): boolean {
    const { record } = this.execution;
    const { parts, metadata } = record.status.message ?? {};
    const asStored = JSON.parse(
      JSON.stringify({ parts: message?.parts, waitingFor: message?.metadata?.waitingFor ?? null }),
    ) as unknown;
    return (
      state === record.state &&
      asks === record.question &&
      isDeepStrictEqual(asStored, { parts, waitingFor: metadata?.waitingFor ?? null })
    );
  }
}

/** What needs a person comes first, and then what ends soonest. */
function byUrgency(a: WaitingFor, b: WaitingFor): number {
  const rank = ({ kind, until = '~', key }: WaitingFor) => `${kind === 'approval' ? 0 : 1}${until}${key}`;
  return rank(a) < rank(b) ? -1 : 1;
}
