import type { Metadata, TaskStatus } from '#protocol';

/** Travels in the status message, as `metadata.error`. */
export interface FailureDetails extends Metadata {
  code: string;
  /** The step or call that failed. */
  step?: string;
}

/** The code of a rejection that follows the caller's own no. */
export const NOT_CONFIRMED = 'not_confirmed';

/** Why a task failed, as its status says. */
export function failureIn({ message }: Pick<TaskStatus, 'message'>): FailureDetails | undefined {
  return message?.metadata?.error as FailureDetails | undefined;
}

/**
 * Fails the task with a reason that the caller sees. Any other error fails it too, but is only logged.
 *
 * @example
 * throw new TaskFailure('The card was declined', { code: 'declined' });
 */
export class TaskFailure extends Error {
  readonly state: 'failed' | 'rejected' = 'failed';

  constructor(
    message: string,
    readonly details: FailureDetails = { code: 'failed' },
  ) {
    super(message);
  }
}

/**
 * Declines the task: the request is not one that the agent can or will serve. It is never retried.
 *
 * @example
 * throw new TaskRejection('I only book trains', { code: 'out_of_scope' });
 */
export class TaskRejection extends TaskFailure {
  override readonly state = 'rejected';

  constructor(message: string, details: FailureDetails = { code: 'rejected' }) {
    super(message, details);
  }
}

/** What `task.call` throws. Uncaught, it fails the calling task with the child's reason. */
export class CallFailure extends TaskFailure {
  declare readonly details: FailureDetails & { agent?: string; step: string };

  constructor(
    message: string,
    details: CallFailure['details'],
    /** The child itself declined the task. One whose own call was rejected fails, and with the same code. */
    readonly rejected = false,
  ) {
    super(message, details);
  }
}
