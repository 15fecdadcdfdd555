import { setTimeout as sleep } from 'node:timers/promises';
import { TaskFailure } from '#agent';
import type { Reservation } from '#capacity';
import { throughOutage } from '#persistence';
import { isWaiting, type Message, type StreamResponse } from '#protocol';
import { AnswerTooLarge, type Peer, PeerError, type PeerInstance, type PeerSession } from '#registry';
import type { Attempt, AttemptFailure } from '../log/entries.js';
import type { TaskRecord } from '../log/task-record.js';
import { Child } from './child.js';
import type { Delegator } from './delegator.js';
import { backoffMs } from './policy.js';

export interface ConnectionPlan {
  parent: TaskRecord;
  peer: Peer;
  attempt: Attempt;
  /** The message that starts the child. */
  opening: Message;
  /** An answer that the child may not have yet, and the question that it answers. */
  answer?: { message: Message; questionKey?: string; restless?: boolean };
  /** Infinite, unless someone set a time limit on the call. The parent's own time ends it by a cancel. */
  deadline: number;
  traceparent: string;
  /** Holds what the latest request has brought. */
  memory?: Reservation;
  /** Whether to go on reattaching after this many failures in a row, the first of them this long ago. */
  reattaches(failures: number, silentMs: number): boolean;
  onEvent(child: Child, event: StreamResponse): Promise<void> | void;
}

export type Outcome = { child: Child } | { failure: AttemptFailure; retryAfterMs?: number };

const LONGEST_POLL_MS = 2000;

/**
 * One attempt's dealings with its child, until that comes to rest. Once the child's id is known, a broken connection
 * is never a reason to send again: the connection reattaches.
 */
export class ChildConnection {
  private readonly child: Child;
  /** Aborts the request or the pause that is under way. A request may be dropped while the connection goes on. */
  private controller = new AbortController();
  private stopped = false;
  /** The latest request. */
  private request?: { url: string; isOpen: boolean };
  private heard = false;
  private answerState: 'unsure' | 'due' | 'delivered' = 'unsure';
  private answering = false;
  private leaving = false;
  private failures = 0;
  private leftMs = Infinity;
  private clock?: { timer: NodeJS.Timeout; since: number };
  private failingSince = 0;

  constructor(
    private readonly plan: ConnectionPlan,
    private readonly delegator: Delegator,
  ) {
    this.child = new Child({ foreign: !plan.peer.enrolled });
    this.child.taskId = plan.attempt.taskId;
  }

  /** Gives nothing if it was told to leave first. */
  async run(): Promise<Outcome | undefined> {
    const { peer, deadline } = this.plan;
    const allowedMs = deadline - Date.now();
    this.leftMs = allowedMs;
    this.runClock(true);
    const watch = peer.enrolled ? setInterval(() => void this.dropIfDown(), this.delegator.settings.LEASE) : undefined;
    try {
      return await this.converse();
    } catch (error) {
      if (!this.stopped) throw error;
      return this.leaving ? undefined : this.timedOut(allowedMs);
    } finally {
      this.runClock(false);
      clearInterval(watch);
    }
  }

  /** Stops listening, but first waits a while to learn the child's id, without which it might not be found again. */
  leave(): void {
    this.leaving = true;
    if (this.child.taskId) this.stop();
    else setTimeout(() => this.stop(), this.delegator.settings.CONNECT_TIMEOUT).unref();
  }

  /** The attempt's time limit does not count what the child spends waiting. */
  private runClock(runs: boolean): void {
    if (runs && !this.clock && this.leftMs < Infinity) {
      this.clock = { timer: setTimeout(() => this.stop(), this.leftMs), since: Date.now() };
    } else if (!runs && this.clock) {
      clearTimeout(this.clock.timer);
      this.leftMs -= Date.now() - this.clock.since;
      this.clock = undefined;
    }
  }

  private stop(): void {
    this.stopped = true;
    this.controller.abort();
  }

  /** A frozen process or a lost machine closes no connection, so only the registry's checks can tell. */
  private async dropIfDown(): Promise<void> {
    const { request } = this;
    const healthy = (await this.replicas()).filter((instance) => instance.healthy);
    if (request?.isOpen && healthy.length > 0 && !healthy.some(({ url }) => url === request.url))
      this.controller.abort();
  }

  /** Total silence counts against an instance, unless the caller gave it no fair time: all callers share its breaker. */
  private timedOut(allowedMs: number): Outcome {
    const { peer } = this.plan;
    const fairMs = Math.min(peer.timeoutMs ?? Infinity, this.delegator.settings.CONNECT_TIMEOUT) / 2;
    if (this.request && !this.heard && allowedMs > fairMs) this.delegator.balancerOf(peer).failed(this.request.url);
    return { failure: { code: 'timeout', message: `${peer.agent} did not answer in time` } };
  }

  private async converse(): Promise<Outcome | undefined> {
    const { peer, attempt } = this.plan;
    const balancer = this.delegator.balancerOf(peer);
    let instance = peer.instances.find(({ url }) => url === attempt.url) ?? balancer.pick(peer.instances, []);
    if (!this.child.taskId && !balancer.admits(instance.url)) {
      return {
        failure: { code: 'unreachable', message: `${peer.agent} keeps failing, and its circuit breaker is open` },
      };
    }

    for (let polls = 1; ;) {
      const { signal } = this.controller;
      signal.throwIfAborted();
      this.request = { url: instance.url, isOpen: true };
      this.plan.memory?.shrinkTo(0);
      const release = balancer.occupy(instance.url);
      let pauseMs: number;
      try {
        const session = this.delegator.connect(this.plan.parent, peer, instance, signal, this.plan);
        if (await this.listen(session, instance.url)) return this.outcome();
        if (this.leaving) return undefined;
        if (!this.child.taskId)
          throw new PeerError('broken', `${peer.agent} answered with neither a task nor a message`);
        pauseMs = this.answerState === 'due' ? 0 : Math.min(backoffMs(polls++, 50), LONGEST_POLL_MS);
      } catch (error) {
        if (!(error instanceof PeerError) || this.stopped) throw error;
        if (error instanceof AnswerTooLarge) throw new TaskFailure(error.message, { code: 'too_much_data' });
        if (error.kind === 'unreachable' || error.kind === 'broken') balancer.failed(instance.url);
        else if (error.kind === 'refused') balancer.answered(instance.url);
        const failure = this.failureAfter(error);
        if (failure) return { failure, retryAfterMs: error.retryAfterMs };
        pauseMs = error.retryAfterMs ?? backoffMs(this.failures);
        // An enrolled agent's instances share their tasks.
        if (peer.enrolled) instance = balancer.pick(await this.replicas(), [instance.url]);
      } finally {
        release();
        this.request.isOpen = false;
      }
      if (signal.aborted && !this.stopped) this.controller = new AbortController();
      await sleep(pauseMs, undefined, { signal: this.controller.signal });
    }
  }

  /** Makes one request, and says whether the child came to rest. */
  private async listen(session: PeerSession, url: string): Promise<boolean> {
    const { child, plan } = this;
    const answering = this.answerState === 'due';
    // If this request breaks, the child must be looked at before the answer is sent again.
    if (answering) this.answerState = 'unsure';
    this.answering = answering;
    let message = answering ? plan.answer!.message : child.taskId ? undefined : plan.opening;
    if (message && !plan.peer.enrolled) message = await this.withLinks(message);
    if (!message) child.reattach();
    const events = message ? session.send(message, answering ? child.status : undefined) : session.watch(child.taskId!);

    for await (const event of events) {
      this.failures = 0;
      this.heard = true;
      this.delegator.balancerOf(plan.peer).answered(url);
      if (answering) this.answerState = 'delivered';
      child.apply(event);
      this.runClock(child.waitingFor.length === 0);
      await plan.onEvent(child, event);

      const mayBeOld = !('statusUpdate' in event) || (plan.answer?.restless && this.answerState !== 'delivered');
      const stale = mayBeOld && isWaiting(child.state) && child.questionKey === plan.answer?.questionKey;
      if (child.needsParent && !stale) return true;
      if (stale && this.answerState === 'unsure') this.answerState = 'due';
      if (this.answerState === 'due' || this.leaving) break;
    }
    return false;
  }

  /** A foreign agent has no token with which to read a stored file. */
  private withLinks(message: Message): Promise<Message> {
    return throughOutage(this.controller, () => this.delegator.links.sign(message, this.plan.parent.row));
  }

  private outcome(): Outcome {
    if (!this.child.mayBeCut) return { child: this.child };
    const message = `${this.plan.peer.agent} completed, but its answer may be cut or missing: it keeps no copy of what it said while no stream was open`;
    return { failure: { code: 'lost', message } };
  }

  private failureAfter({ kind, message }: PeerError): AttemptFailure | undefined {
    if (!this.child.taskId || (kind === 'refused' && this.answering)) return { code: kind, message };
    if (this.failures++ === 0) this.failingSince = Date.now();
    const goesOn = kind !== 'refused' && this.plan.reattaches(this.failures, Date.now() - this.failingSince);
    return goesOn ? undefined : { code: 'lost', message };
  }

  private replicas(): Promise<PeerInstance[]> {
    return this.delegator.replicasOf(this.plan.parent, this.plan.peer);
  }
}
