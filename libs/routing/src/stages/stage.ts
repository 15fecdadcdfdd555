import {
  BrokenCircuitError,
  circuitBreaker,
  ConsecutiveBreaker,
  handleType,
  TaskCancelledError,
  timeout,
  TimeoutStrategy,
} from 'cockatiel';

/** Why a stage has no answer, in words fit for the caller. */
export class StageError extends Error {}

const TIMEOUTS_BEFORE_REST = 3;
const REST_MS = 15_000;

/** Bounds the wait for a model, and rests one that keeps being late, so that requests stop paying for it. */
export function deadline(ms: number) {
  const limit = timeout(ms, TimeoutStrategy.Aggressive);
  const breaker = circuitBreaker(handleType(TaskCancelledError), {
    halfOpenAfter: REST_MS,
    breaker: new ConsecutiveBreaker(TIMEOUTS_BEFORE_REST),
  });

  return async <Value>(ask: (signal: AbortSignal) => Promise<Value>, signal?: AbortSignal): Promise<Value> => {
    try {
      return await breaker.execute(() =>
        limit
          .execute((context) => ask(context.signal), signal)
          .catch((error: unknown) => {
            // A caller who gave up says nothing of the model.
            signal?.throwIfAborted();
            throw error;
          }),
      );
    } catch (error) {
      if (error instanceof TaskCancelledError) throw new StageError(`did not answer within ${ms} ms`);
      if (error instanceof BrokenCircuitError) throw new StageError('has been too slow lately');
      throw error;
    }
  };
}
