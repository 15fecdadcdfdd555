import { setTimeout } from 'node:timers/promises';
import { withAdvice } from '../failure.js';

export interface Finding {
  check: string;
  /** `skipped` means that there was nothing to check. Only `failed` makes the command fail. */
  status: 'ok' | 'skipped' | 'warning' | 'failed';
  detail: string;
}

export type Verdict = Omit<Finding, 'check'>;

export const ok = (detail: string): Verdict => ({ status: 'ok', detail });
export const skipped = (detail: string): Verdict => ({ status: 'skipped', detail });
export const warning = (detail: string): Verdict => ({ status: 'warning', detail });
export const failed = (detail: string): Verdict => ({ status: 'failed', detail });

export const CHECK_TIMEOUT_MS = 15_000;

/** A check that throws or hangs has failed, and does not keep the others from reporting. */
export async function examine(
  check: string,
  verdictOf: () => Promise<Verdict>,
  timeoutMs = CHECK_TIMEOUT_MS,
): Promise<Finding> {
  const overdue = setTimeout(timeoutMs, failed(`No answer within ${timeoutMs / 1000} s.`), { ref: false });
  const verdict = verdictOf().catch((error: unknown) => {
    const { message, code } = withAdvice(error) as NodeJS.ErrnoException;
    return failed(message || String(code));
  });
  return { check, ...(await Promise.race([verdict, overdue])) };
}
