import { Injectable, Logger } from '@nestjs/common';
import { failureIn } from '#agent';
import { isTerminal } from '#protocol';
import { type ObservedExecution, RuntimeEvents, type TaskRecord } from '#runtime';
import { idsOf, Metrics, Tracing } from '#telemetry';
import { ExecutionTrace } from './execution-trace.js';
import { attemptSpansSince, parkedSpan, turnSpans } from './turn-spans.js';

/** Tells metrics, logs and traces what becomes of each turn, and of tasks that endanger others or wait for them. */
@Injectable()
export class TurnObserver {
  private readonly logger = new Logger('Tasks');

  constructor(
    events: RuntimeEvents,
    private readonly metrics: Metrics,
    private readonly tracing: Tracing,
  ) {
    events.on('executionStarted', (execution, attempt) => this.executionStarted(execution, attempt));
    events.on('executionEnded', (execution) => this.executionEnded(execution));
    events.on('cameToRest', ({ agent, skill }, state) => metrics.tasks.inc({ agent, skill, state }));
    events.on('takenOver', (row, apart) => {
      metrics.takeovers.inc({ agent: row.agent });
      metrics.setApart.inc({ agent: row.agent }, Number(apart));
      this.logger.warn('Taking over a task whose replica went silent', idsOf(row));
    });
    events.on('threwUncaught', ({ agent, skill }) => metrics.uncaught.inc({ agent, skill }));
    events.on('heldBack', ({ agent, skill }) => metrics.heldBack.inc({ agent, skill }));
    events.on('blocked', (task, ms) => {
      metrics.blocked.inc({ agent: task?.agent ?? '', skill: task?.skill ?? '' }, ms / 1000);
      this.logger.warn('The event loop was blocked', { ...(task && idsOf(task)), ms: Math.round(ms) });
    });
    events.on('canceled', (record) => this.stopped(record));
    events.on('undoStarted', (execution) => this.sample(execution));
    events.on('undoEnded', ({ record, trace }, startedAt) => {
      if (!(trace instanceof ExecutionTrace)) return;
      trace.close();
      for (const span of attemptSpansSince(record, startedAt, trace)) this.tracing.record(span);
    });
  }

  private sample(execution: ObservedExecution): boolean {
    const { origin } = execution.record.turn;
    const isSampled = this.tracing.records(origin);
    if (isSampled) execution.trace = new ExecutionTrace(this.tracing, origin.traceparent);
    return isSampled;
  }

  private executionStarted(execution: ObservedExecution, attempt: number): void {
    const { row, parked } = execution.record;
    const lateMs = parked?.wakeAt ? Date.now() - Date.parse(parked.wakeAt) : -1;
    if (lateMs >= 0) this.metrics.timerDelay.observe({ agent: row.agent }, lateMs / 1000);
    if (!this.sample(execution)) return;
    if (parked) this.tracing.record(parkedSpan(execution.record));
    if (attempt > 1) execution.trace.start('resume', { 'rookery.attempt': attempt }).end();
  }

  private executionEnded({ record, trace }: ObservedExecution): void {
    const sampled = trace instanceof ExecutionTrace ? trace : undefined;
    sampled?.close();
    this.stopped(record, sampled);
  }

  /** An execution that parked, was handed over or lost its task leaves the turn for another to end. */
  private stopped(record: TaskRecord, trace?: ExecutionTrace): void {
    const { row, state, turn, turnEnd } = record;
    if (!turnEnd) return;
    if (turnEnd.isLatest) {
      const labels = { agent: row.agent, skill: row.skill, binding: turn.origin.binding, state };
      this.metrics.taskDuration.observe(labels, Math.max(0, Date.now() - Date.parse(turn.at)) / 1000);
    }
    if (state === 'failed') {
      const { code, step } = failureIn(record.status) ?? {};
      this.logger.warn('A task failed', { ...idsOf(row), code, ...(step && { step }) });
    }
    if (!this.tracing.records(turn.origin)) return;
    // A task that went on without its answer may have made more calls, whose children name their spans as parents.
    const later = () => (isTerminal(state) ? attemptSpansSince(record, turnEnd.at, trace) : []);
    for (const span of turnEnd.isLatest ? turnSpans(record, trace) : later()) this.tracing.record(span);
  }
}
