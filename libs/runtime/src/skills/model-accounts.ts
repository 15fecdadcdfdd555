import type { TaskContext } from '#agent';
import type { Payer } from '#persistence';

/** Charges the use of models to tasks. The app provides it. */
export abstract class ModelAccounts {
  /** What the model library finds on a task, as `meter`. */
  abstract meterFor(payer: Payer): object;

  /** Runs a task's code so that the models which it calls are charged to it, also where it does not pass the task. */
  abstract charging<Result>(task: TaskContext<unknown>, work: () => Result): Result;
}
