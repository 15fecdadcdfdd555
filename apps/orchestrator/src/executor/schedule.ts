import { StepFailure } from '../run-state/run-context.js';
import type { Node } from '../workflows/definition/graph.js';

/**
 * Starts each step as soon as those that it needs are done. A failure stops only what depends on it: the other
 * branches finish, so a retry has less to do and no effect is left half known.
 *
 * @param steps each after all that it needs.
 * @returns the failures, in the order of the steps.
 */
export async function schedule<Step extends Node>(
  steps: readonly Step[],
  work: (step: Step) => Promise<void>,
): Promise<Map<Step, StepFailure>> {
  type Ending = 'done' | 'blocked' | StepFailure;
  const endings = new Map<string, Promise<Ending>>();

  async function start(step: Step): Promise<Ending> {
    const before = await Promise.all(step.needs.flatMap((id) => endings.get(id) ?? []));
    if (before.some((ending) => ending !== 'done')) return 'blocked';
    return settle(work(step).then(() => 'done' as const));
  }

  for (const step of steps) endings.set(step.id, start(step));
  const ended = await Promise.all(endings.values());
  return new Map(steps.flatMap((step, place) => (ended[place] instanceof StepFailure ? [[step, ended[place]]] : [])));
}

/** Gives a step's failure as a value. Any other error, such as the end of the run, is passed on. */
export async function settle<Result>(work: Promise<Result>): Promise<Result | StepFailure> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof StepFailure) return error;
    throw error;
  }
}
