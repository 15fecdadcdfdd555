import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import type { TaskRow } from '#persistence';
import type { TaskState } from '#protocol';
import type { Peer } from '#registry';
import type { Trace } from '#telemetry';
import type { Attempt } from './entries.js';
import type { TaskRecord } from './task-record.js';

/** What a listener may see of an execution. One that records spans sets `trace` as the execution starts. */
export interface ObservedExecution {
  readonly record: TaskRecord;
  trace: Trace;
}

/** All that the runtime reports. Metrics, spans and log lines are made from these, outside it. */
@Injectable()
export class RuntimeEvents extends EventEmitter<{
  /** `attempt` counts the executions of this turn. */
  executionStarted: [execution: ObservedExecution, attempt: number];
  executionEnded: [execution: ObservedExecution];
  /** `apart` is set for a suspect that will be resumed in a small group. */
  takenOver: [task: TaskRow, apart: boolean];
  /** A task's code threw where nothing could catch it. */
  threwUncaught: [task: TaskRow];
  /** The event loop was blocked for so long, by this task's code if that is known. */
  blocked: [task: TaskRow | undefined, ms: number];
  /** A task was parked because others fill the limit of its concurrency key. */
  heldBack: [task: TaskRow];
  /** An execution that undoes the steps of an ended task. */
  undoStarted: [execution: ObservedExecution];
  undoEnded: [execution: ObservedExecution, startedAt: string];
  /** A commit has ended the task, or left it waiting. */
  cameToRest: [task: TaskRow, state: TaskState];
  canceled: [record: TaskRecord];
  /** The last of a call's attempts has just begun. */
  attemptStarted: [task: TaskRow, peer: Peer, attempts: readonly Attempt[]];
  attemptFailed: [task: TaskRow, peer: Peer, attempt: Attempt];
}> {}
