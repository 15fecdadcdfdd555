import { setTimeout as sleep } from 'node:timers/promises';
import { type CallOptions, type CallResult, TaskFailure } from '#agent';
import { isWaiting, type Metadata, type Part, type StreamResponse } from '#protocol';
import type { Peer } from '#registry';
import type { Attempt, AttemptFailure, CallRecord } from '../log/entries.js';
import { keyOf } from '../log/keys.js';
import { attemptTraceparent } from './attempt-traceparent.js';
import { isForced, openingOf, pendingAnswerOf } from './call-messages.js';
import { resultOf } from './call-result.js';
import { type Lineage, lineageAfter, retryModeOf, unsafeRetry } from './carry-over.js';
import { ChildConnection, type Outcome } from './child-connection.js';
import { ChildHold } from './child-hold.js';
import { ChildQuestions } from './child-questions.js';
import type { Child } from './child.js';
import type { Delegator } from './delegator.js';
import type { Parent } from './parent.js';
import { backoffMs, mayHaveStarted, nextAfter, type Policy } from './policy.js';
import { relay } from './relay.js';
import { isAt, passOver, Targets } from './targets.js';

/** A replica that died is replaced, and its tasks taken over, within this many leases. */
const PATIENCE_LEASES = 6;
/** A child that ends this soon has its id stored with its outcome. Until then, its `messageId` would find it. */
const QUICK_CHILD_MS = 100;
const LONGEST_RETRY_AFTER_MS = 10 * 60_000;

/**
 * One `task.call`: a small state machine over its record, which is committed before every message that it sends.
 * A later execution takes it up from that record, at any point.
 */
export class Call {
  private readonly targets: Targets;
  private readonly questions: ChildQuestions;
  private peer?: Peer;
  private retryAfterMs?: number;
  private connection?: { leave(): void; done: Promise<unknown> };
  private troubledSince?: number;
  private lateSave?: NodeJS.Timeout;

  constructor(
    readonly record: CallRecord,
    private readonly input: Part[],
    private readonly options: CallOptions,
    private readonly parent: Parent,
    private readonly delegator: Delegator,
    private readonly store: (action?: string, detail?: Metadata) => void,
    /** Whether a rerun would come back to the calls that are under way. */
    private readonly isReplayable: () => boolean,
  ) {
    this.targets = new Targets(record.skill, options, parent.execution.caller, delegator.directory);
    this.questions = new ChildQuestions(record, options, parent, () => this.save());
  }

  async result(): Promise<CallResult> {
    const { record } = this;
    this.questions.takeUp();
    while (record.state === 'working' || isWaiting(record.state)) {
      try {
        if (record.state === 'working') await this.parent.execution.act(() => this.advance(), record.key);
        else await this.questions.answer(record.state);
      } catch (error) {
        if (!(error instanceof TaskFailure)) throw error;
        this.end('failed', error.details.code, error.message);
      }
    }
    return resultOf(record);
  }

  /** Resolves once the record holds all that this execution will learn of the child. */
  async detach(): Promise<void> {
    this.connection?.leave();
    await this.connection?.done.catch(() => {});
    if (this.lateSave) this.save();
  }

  private save(action?: string, detail?: Metadata): void {
    clearTimeout(this.lateSave);
    this.lateSave = undefined;
    this.store(action, detail);
  }

  private async advance(): Promise<void> {
    const last = this.record.attempts.at(-1);
    if (!last) return this.record.resumes ? this.resume(this.record.resumes) : this.begin(await this.targets.first());
    this.peer ??= await this.targets.recorded(last);
    if (last.failure) return this.recover(this.peer, last, last.failure);
    if (last.taskId) return this.converse(this.peer, last);
    // An earlier execution committed this attempt and then stopped. Whether it was sent, nobody knows.
    this.conclude(last, {
      failure: { code: 'broken', message: `The call to ${last.agent} was interrupted, and it may have started` },
    });
  }

  /** Carries on with the child of the task that this one retries. */
  private async resume(earlier: Attempt): Promise<void> {
    const peer = await this.targets.recorded(earlier).catch(passOver);
    const mode = retryModeOf(earlier, peer);
    if (mode === 'unsafe' && !isForced(this.parent))
      throw new TaskFailure(unsafeRetry(this.record.key, earlier), { code: 'unsafe_retry' });
    if (mode !== 'anew' && peer?.enrolled) return this.begin(peer, lineageAfter(earlier));
    const target = await this.targets.first();
    this.record.resumes = undefined;
    // The earlier child has the id that a first attempt would get.
    return this.begin(target, { messageId: keyOf(this.parent.execution.id, this.record.key, 0) });
  }

  private async recover(peer: Peer, last: Attempt, failure: AttemptFailure): Promise<void> {
    const lineage = lineageAfter(last);
    if (last.reattached && !lineage.reattached) return this.begin(peer, lineage);

    const { attempts, resumes } = this.record;
    const tried = attempts.filter((attempt) => isAt(attempt, last));
    const startedBefore =
      resumes !== undefined || attempts.some((attempt) => attempt.agent === last.agent && mayHaveStarted(attempt));
    const fallback = await this.targets.fallback(this.record.attempts);
    this.troubledSince ??= Date.now();
    const hasFreshInstance = peer.instances.some(({ url }) => !tried.some((attempt) => attempt.url === url));
    const retryAfterMs = hasFreshInstance ? undefined : this.retryAfterMs;
    const policy = this.policy(peer, fallback !== undefined, Date.now() - this.troubledSince);
    const next = nextAfter(tried, peer, { ...policy, retryAfterMs, startedBefore });
    if (next === 'fallback') return this.begin(fallback!);
    if (next === 'give-up') {
      const state = failure.code === 'rejected' || failure.code === 'canceled' ? failure.code : 'failed';
      return this.end(state, failure.cause ?? failure.code, failure.message);
    }
    const pauseMs = retryAfterMs ?? backoffMs(tried.length, this.options.retry?.backoffMs);
    if (!hasFreshInstance)
      await sleep(Math.min(pauseMs, policy.longestWaitMs), undefined, {
        signal: this.parent.execution.signal,
      });
    return this.begin(
      await this.delegator.relocate(this.parent.execution.record, peer),
      next === 'resend' ? { messageId: last.messageId, retryOf: last.retryOf, reattached: last.reattached } : {},
    );
  }

  private async begin(peer: Peer, lineage: Lineage = {}): Promise<void> {
    const { attempts, key } = this.record;
    const { agent, skill, version, effects } = peer;
    if (effects !== 'none') await this.parent.execution.aside(this.parent.replay.clearance(key));
    const { url } = this.delegator.balancerOf(peer).pick(
      peer.instances,
      attempts.map((attempt) => attempt.url),
    );
    const fallback =
      (this.record.resumes ? this.record.resumes.fallback : this.targets.isFallback(peer, attempts)) || undefined;
    const contextId =
      this.options.contextId ?? (peer.enrolled ? this.parent.execution.record.row.contextId : undefined);
    // The same request, sent again after its task was deleted, must reach a child with effects under the same id.
    const { record } = this.parent.execution;
    const scope = effects === 'none' || this.record.resumes ? record.row.id : record.keyScope;
    const attempt: Attempt = {
      agent,
      skill,
      version,
      effects,
      foreign: peer.enrolled ? undefined : true,
      url,
      contextId,
      ...lineage,
      messageId: lineage.messageId ?? keyOf(scope, key, attempts.length),
      startedAt: new Date().toISOString(),
      fallback,
    };
    if (this.parent.execution.ended) return;
    this.peer = peer;
    attempts.push(attempt);
    this.delegator.events.emit('attemptStarted', this.parent.execution.record.row, peer, attempts);
    this.save('call.started', { agent, skill, attempt: attempts.length, fallback });

    // Until the connection begins, nothing has been sent, and an execution that ends now says so.
    const unsent = { code: 'unreachable', message: 'The run ended before the message was sent' } as const;
    this.connection = { leave: () => this.conclude(attempt, { failure: unsent }), done: Promise.resolve() };
    await this.parent.execution.committed();
    return this.converse(peer, attempt);
  }

  private async converse(peer: Peer, attempt: Attempt): Promise<void> {
    const { execution } = this.parent;
    const { settings } = this.delegator;
    const mayFallBack = peer.effects === 'none' && (await this.targets.fallback(this.record.attempts)) !== undefined;
    if (execution.ended) return;
    const timeoutMs = this.options.timeoutMs ?? peer.timeoutMs ?? settings.CALL_TIMEOUT ?? Infinity;
    // A parked parent keeps no time limit, and would take a step around this call again.
    const parksWhenSlow = timeoutMs === Infinity && this.record.within === undefined ? this.isReplayable : undefined;
    const hold = new ChildHold(
      this.parent,
      attempt,
      [...this.parent.replay.enclosingKeys, this.record.key],
      parksWhenSlow,
    );
    const memory = execution.record.memory?.openPart();
    const connection = new ChildConnection(
      {
        parent: execution.record,
        peer,
        attempt,
        opening: openingOf(this.parent, peer, attempt, this.input, this.options.metadata),
        answer: pendingAnswerOf(this.record, attempt),
        deadline: Math.min(execution.deadline, Date.now() + timeoutMs),
        traceparent: attemptTraceparent(execution.record, this.record.key, this.record.attempts.length - 1),
        memory,
        reattaches: (failures, silentMs) => {
          const { attempts, patient } = this.policy(peer, mayFallBack, silentMs);
          return failures < attempts + peer.instances.length - 1 || (patient && !mayFallBack);
        },
        onEvent: (child, event) => {
          hold.observe(child, event);
          return this.observe(attempt, child, event);
        },
      },
      this.delegator,
    );
    const done = connection.run().then((outcome) => outcome && this.conclude(attempt, outcome));
    this.connection = { leave: () => connection.leave(), done };
    await done.finally(() => {
      // By then the log is charged for the answer.
      execution.log.whenCommitted(() => memory?.release());
      return hold.close();
    });
    // A foreign agent might not give the same outcome to a rerun, so nothing may be built on one that is not stored.
    if (!peer.enrolled) await execution.committed();
  }

  private observe(attempt: Attempt, child: Child, event: StreamResponse): Promise<void> | void {
    attempt.contextId ??= child.contextId;
    if (child.waitingFor.length > 0) {
      this.record.done = child.done;
      this.options.onIdle?.();
    }
    if (child.taskId && !attempt.taskId) {
      attempt.taskId = child.taskId;
      this.parent.execution.log.audit('call.accepted', {
        step: this.record.key,
        agent: attempt.agent,
        childTaskId: child.taskId,
      });
      if (this.peer?.deduplicates) this.lateSave = setTimeout(() => this.save(), QUICK_CHILD_MS);
      else this.save();
    }
    if (this.options.relay && !this.parent.execution.undoing) return relay(this.parent, this.record.key, child, event);
  }

  private conclude(attempt: Attempt, outcome: Outcome): void {
    const { record } = this;
    this.connection = undefined;
    record.answer = record.answerMetadata = undefined;
    if ('child' in outcome && isWaiting(outcome.child.state)) {
      this.questions.note(attempt, outcome.child);
      return this.save();
    }
    attempt.endedAt = new Date().toISOString();
    // A child that has ended says what it did in its last words.
    if ('child' in outcome) record.done = undefined;
    if ('child' in outcome && outcome.child.state === 'completed') {
      Object.assign(record, { state: 'completed', parts: outcome.child.result });
      return this.save();
    }
    attempt.failure = 'child' in outcome ? outcome.child.failure : outcome.failure;
    this.retryAfterMs = 'child' in outcome ? undefined : outcome.retryAfterMs;
    this.delegator.events.emit('attemptFailed', this.parent.execution.record.row, this.peer!, attempt);
    this.save('call.failed', { agent: attempt.agent, code: attempt.failure.code });
  }

  private end(state: CallRecord['state'], code: string, message: string): void {
    Object.assign(this.record, { state, parts: undefined, error: { code, message } });
    this.save();
  }

  private policy(peer: Peer, hasFallback: boolean, troubledMs: number): Policy {
    const { MAX_ATTEMPTS, LEASE, CALL_TIMEOUT } = this.delegator.settings;
    const { retry } = this.options;
    return {
      attempts: retry?.attempts ?? MAX_ATTEMPTS,
      explicit: retry !== undefined,
      hasFallback,
      patient: troubledMs < PATIENCE_LEASES * LEASE,
      longestWaitMs: CALL_TIMEOUT ?? LONGEST_RETRY_AFTER_MS,
      shutOut: peer.instances.every(({ url }) => this.delegator.balancerOf(peer).isOpen(url)),
    };
  }
}
