import { millisecondsOf, type StepOptions, TaskRejection } from '#agent';

const LONGEST_PAUSE_MS = 3_600_000;

/** Tries a step until it succeeds, is rejected, or has had its attempts. `pause` is a recorded wait. */
export async function retrying(
  take: () => Promise<unknown>,
  { attempts, backoff = 1000 }: NonNullable<StepOptions['retry']>,
  pause: (tries: number, ms: number) => Promise<void>,
): Promise<unknown> {
  const firstMs = millisecondsOf(backoff);
  for (let tries = 1; ; tries++) {
    try {
      return await take();
    } catch (error) {
      if (!(tries < attempts) || error instanceof TaskRejection) throw error;
    }
    await pause(tries, Math.min(firstMs * 2 ** (tries - 1), Math.max(firstMs, LONGEST_PAUSE_MS)));
  }
}
