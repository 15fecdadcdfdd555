import { Injectable, Logger } from '@nestjs/common';
import { failureIn } from '#agent';
import type { TaskRow } from '#persistence';
import { isAtRest } from '#protocol';
import type { TaskRecord } from '#runtime';
import { idsOf, Metrics, Tracing } from '#telemetry';
import { RunTrace } from './run-trace.js';
import { turnSpans } from './turn-spans.js';

/** Tells metrics, logs and traces what becomes of each turn. */
@Injectable()
export class TurnObserver {
  private readonly logger = new Logger('Tasks');

  constructor(
    private readonly metrics: Metrics,
    private readonly tracing: Tracing,
  ) {}

  /** Gives the run's trace, if its turn is sampled. `attempt` counts the turn's runs. */
  runStarted({ turn: { origin } }: TaskRecord, attempt: number): RunTrace | undefined {
    if (!this.tracing.records(origin)) return undefined;
    const trace = new RunTrace(this.tracing, origin.traceparent);
    if (attempt > 1) trace.start('resume', { 'rookery.attempt': attempt }).end();
    return trace;
  }

  takenOver(row: TaskRow): void {
    this.metrics.takeovers.inc({ agent: row.agent });
    this.logger.warn('Taking over a task whose replica went silent', idsOf(row));
  }

  /** A run that was handed over, or lost its task, leaves the turn for another to end. */
  runEnded(record: TaskRecord, trace?: RunTrace): void {
    trace?.close();
    if (isAtRest(record.state)) this.turnEnded(record, trace);
  }

  /** The turn of a task that was waiting had ended already. */
  canceled(record: TaskRecord): void {
    if (!isAtRest(record.previousState)) this.turnEnded(record);
  }

  private turnEnded(record: TaskRecord, trace?: RunTrace): void {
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
