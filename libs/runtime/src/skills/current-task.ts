import { AsyncLocalStorage } from 'node:async_hooks';
import type { TaskRow } from '#persistence';

const context = new AsyncLocalStorage<TaskRow>();
let calling: TaskRow | undefined;

/** The task whose skill's code is running now, if that is known. */
export function currentTask(): TaskRow | undefined {
  return calling ?? context.getStore();
}

/**
 * Runs a skill's code. With `follows`, its timers, callbacks and promises are known as the task's too. That is for
 * skills that need it: on Node 20, an async context slows every promise in the process.
 */
export function asTask<Result>(task: TaskRow, follows: boolean, work: () => Result): Result {
  calling = task;
  try {
    return follows ? context.run(task, work) : work();
  } finally {
    calling = undefined;
  }
}
