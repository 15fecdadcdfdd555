import { setTimeout as sleep } from 'node:timers/promises';
import type { Attempt, AttemptFailure } from '../journal/entries.js';
import type { TaskRecord } from '../journal/task-record.js';
import { type Peer, PeerError, type PeerInstance, type PeerSession } from '../peers/index.js';
import type { Message, StreamResponse } from '../protocol/model.js';
import { isAtRest, isWaiting } from '../protocol/states.js';
import { Child } from './child.js';
import type { Delegator } from './delegator.js';
import { backoffMs } from './policy.js';

export interface ExchangePlan {
  parent: TaskRecord;
  peer: Peer;
  attempt: Attempt;
  /** The message that starts the child. */
  opening: Message;
  /** An answer that the child may not have yet, and the question that it answers. */
  answer?: { message: Message; questionKey?: string };
  deadline: number;
  /** Whether to go on reattaching after this many failures in a row, the first of them this long ago. */
  reattaches(failures: number, silentMs: number): boolean;
  onEvent(child: Child, event: StreamResponse): Promise<void> | void;
}

export type Outcome = { child: Child } | { failure: AttemptFailure; retryAfterMs?: number };

const LONGEST_POLL_MS = 2000;

/**
 * One attempt's dealings with its child, until that comes to rest. Once the child's id is known, a broken connection
 * is never a reason to send again: the exchange reattaches.
 */
export class Exchange {
  private readonly child = new Child();
  private readonly controller = new AbortController();
  private answerState: 'unsure' | 'due' | 'delivered' = 'unsure';
  private answering = false;
  private leaving = false;
  private failures = 0;
  private failingSince = 0;

  constructor(
    private readonly plan: ExchangePlan,
    private readonly delegator: Delegator,
  ) {
    this.child.taskId = plan.attempt.taskId;
  }

  /** Gives nothing if it was told to leave first. */
  async run(): Promise<Outcome | undefined> {
    const timer = setTimeout(() => this.controller.abort(), this.plan.deadline - Date.now());
    try {
      return await this.converse();
    } catch (error) {
      if (!this.controller.signal.aborted) throw error;
      return this.leaving
        ? undefined
        : { failure: { code: 'timeout', message: `${this.plan.peer.agent} did not answer in time` } };
    } finally {
      clearTimeout(timer);
    }
  }

  /** Stops listening, but first waits a while to learn the child's id, without which it might not be found again. */
  leave(): void {
    this.leaving = true;
    if (this.child.taskId) this.controller.abort();
    else setTimeout(() => this.controller.abort(), this.delegator.settings.CONNECT_TIMEOUT).unref();
  }

  private async converse(): Promise<Outcome | undefined> {
    const { peer, attempt } = this.plan;
    const balancer = this.delegator.balancerOf(peer);
    const { signal } = this.controller;
    let instance = peer.instances.find(({ url }) => url === attempt.url) ?? balancer.pick(peer.instances, []);
    if (!this.child.taskId && !balancer.admits(instance.url)) {
      return {
        failure: { code: 'unreachable', message: `${peer.agent} keeps failing, and its circuit breaker is open` },
      };
    }

    for (let polls = 1; ;) {
      const vacate = balancer.occupy(instance.url);
      let pauseMs: number;
      try {
        const session = this.delegator.connect(this.plan.parent, peer, instance, signal, this.plan.deadline);
        if (await this.listen(session, instance.url)) return { child: this.child };
        if (this.leaving) return undefined;
        if (!this.child.taskId)
          throw new PeerError('broken', `${peer.agent} answered with neither a task nor a message`);
        pauseMs = this.answerState === 'due' ? 0 : Math.min(backoffMs(polls++, 50), LONGEST_POLL_MS);
      } catch (error) {
        if (!(error instanceof PeerError) || signal.aborted) throw error;
        if (error.kind === 'unreachable' || error.kind === 'broken') balancer.failed(instance.url);
        const failure = this.failureAfter(error);
        if (failure) return { failure, retryAfterMs: error.retryAfterMs };
        pauseMs = error.retryAfterMs ?? backoffMs(this.failures);
        // An enrolled agent's instances share their tasks.
        if (peer.enrolled) instance = balancer.pick(await this.instancesNow(), [instance.url]);
      } finally {
        vacate();
      }
      await sleep(pauseMs, undefined, { signal });
    }
  }

  /** Makes one request, and says whether the child came to rest. */
  private async listen(session: PeerSession, url: string): Promise<boolean> {
    const { child, plan } = this;
    const answering = this.answerState === 'due';
    // If this request breaks, the child must be looked at before the answer is sent again.
    if (answering) this.answerState = 'unsure';
    this.answering = answering;
    const events = answering
      ? session.send(plan.answer!.message)
      : child.taskId
        ? session.watch(child.taskId)
        : session.send(plan.opening);

    for await (const event of events) {
      this.failures = 0;
      this.delegator.balancerOf(plan.peer).answered(url);
      if (answering) this.answerState = 'delivered';
      child.apply(event);
      await plan.onEvent(child, event);

      const stale =
        !('statusUpdate' in event) && isWaiting(child.state) && child.questionKey === plan.answer?.questionKey;
      if (isAtRest(child.state) && !stale) return true;
      if (stale && this.answerState === 'unsure') this.answerState = 'due';
      if (this.answerState === 'due' || this.leaving) break;
    }
    return false;
  }

  private failureAfter({ kind, message }: PeerError): AttemptFailure | undefined {
    if (!this.child.taskId || (kind === 'refused' && this.answering)) return { code: kind, message };
    if (this.failures++ === 0) this.failingSince = Date.now();
    const goesOn = kind !== 'refused' && this.plan.reattaches(this.failures, Date.now() - this.failingSince);
    return goesOn ? undefined : { code: 'lost', message };
  }

  /** The instance that went away may have been replaced by one at another address. */
  private async instancesNow(): Promise<PeerInstance[]> {
    return (await this.delegator.relocate(this.plan.parent, this.plan.peer)).instances;
  }
}
