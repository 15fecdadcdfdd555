import { Injectable, Logger } from '@nestjs/common';
import { failureIn } from '#agent';
import { isAtRest } from '#protocol';
import { type ObservedExecution, RuntimeEvents, type TaskRecord } from '#runtime';
import { idsOf, Metrics, Tracing } from '#telemetry';
import { ExecutionTrace } from './execution-trace.js';
import { turnSpans } from './turn-spans.js';

/** Tells metrics, logs and traces what becomes of each turn. */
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
    events.on('takenOver', (row) => {
      metrics.takeovers.inc({ agent: row.agent });
      this.logger.warn('Taking over a task whose replica went silent', idsOf(row));
    });
    // The turn of a task that was waiting had ended already.
    events.on('canceled', (record) => isAtRest(record.previousState) || this.turnEnded(record));
  }

  private executionStarted(execution: ObservedExecution, attempt: number): void {
    const { origin } = execution.record.turn;
    if (!this.tracing.records(origin)) return;
    execution.trace = new ExecutionTrace(this.tracing, origin.traceparent);
    if (attempt > 1) execution.trace.start('resume', { 'rookery.attempt': attempt }).end();
  }

  /** An execution that was handed over, or lost its task, leaves the turn for another to end. */
  private executionEnded({ record, trace }: ObservedExecution): void {
    const sampled = trace instanceof ExecutionTrace ? trace : undefined;
    sampled?.close();
    if (isAtRest(record.state)) this.turnEnded(record, sampled);
  }

  private turnEnded(record: TaskRecord, trace?: ExecutionTrace): void {
    const { row, state, turn } = record;
    const labels = { agent: row.agent, skill: row.skill, binding: turn.origin.binding, state };
    this.metrics.taskDuration.observe(labels, Math.max(0, Date.now() - Date.parse(turn.at)) / 1000);
    if (state === 'failed') {
      const { code, step } = failureIn(record.status) ?? {};
      this.logger.warn('A task failed', { ...idsOf(row), code, ...(step && { step }) });
    }
    if (this.tracing.records(turn.origin)) for (const span of turnSpans(record, trace)) this.tracing.record(span);
  }
}
