import { Injectable, Logger, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import type { TaskRow } from '#persistence';
import { idsOf } from '#telemetry';
import { RuntimeEvents } from '../log/runtime-events.js';
import { currentTask } from '../skills/current-task.js';
import { Leases } from './leases.js';

const logger = new Logger('UncaughtErrors');
/** The apps in this process, which share one listener. */
const apps = new Set<UncaughtErrors>();

/** Has an error that a task's code throws outside any `catch`, as in a timer, fail that task instead of the process. */
@Injectable()
export class UncaughtErrors implements OnApplicationBootstrap, OnApplicationShutdown {
  constructor(
    private readonly leases: Leases,
    private readonly events: RuntimeEvents,
  ) {}

  onApplicationBootstrap(): void {
    if (apps.size === 0) process.on('uncaughtException', onUncaught);
    apps.add(this);
  }

  onApplicationShutdown(): void {
    apps.delete(this);
    if (apps.size === 0) process.off('uncaughtException', onUncaught);
  }

  /** Says whether the task was running in this app. */
  fail(task: TaskRow, error: unknown): boolean {
    const execution = this.leases.executionOf(task.id);
    if (!execution || execution.ended || execution.undoing) return false;
    this.events.emit('threwUncaught', task);
    execution.fail(error);
    return true;
  }
}

function onUncaught(error: unknown): void {
  const task = currentTask();
  if (task) {
    if (![...apps].some((app) => app.fail(task, error)))
      logger.error('A skill threw after its execution had ended', idsOf(task), (error as Error)?.stack);
  } else if (process.listenerCount('uncaughtException') === 1) {
    // What Node does when nobody listens.
    console.error(error);
    process.exit(1);
  }
}
