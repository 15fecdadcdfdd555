import { TaskFailure } from '#agent';

/**
 * The model is not configured, not reachable, too slow, or gave an unusable answer. Uncaught, it fails the task as
 * `model_failed`. The message is fit for a caller; `reason` is for the operator, and is stored with a step.
 */
export class ModelError extends TaskFailure {
  override readonly name = 'ModelError';

  constructor(
    message: string,
    /** What the vendor said. */
    readonly reason?: string,
  ) {
    super(message, { code: 'model_failed' });
  }
}

/** The message with the vendor's reason. */
export function explained({ message, reason }: ModelError): string {
  return reason ? `${message}: ${reason}` : message;
}
