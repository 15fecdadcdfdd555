export type A2aErrorKind =
  // The specification's own errors.
  | 'TaskNotFound'
  | 'TaskNotCancelable'
  | 'PushNotificationNotSupported'
  | 'UnsupportedOperation'
  | 'ContentTypeNotSupported'
  | 'InvalidAgentResponse'
  | 'ExtendedAgentCardNotConfigured'
  | 'ExtensionSupportRequired'
  | 'VersionNotSupported'
  // Those that each binding expresses in its own terms.
  | 'InvalidParams'
  | 'PermissionDenied'
  | 'TooLarge'
  | 'Unavailable';

type Issue = { path: PropertyKey[]; message: string };

/** A refusal whose message is meant for the caller. Any other error is internal, and goes only to the log. */
export class A2aError extends Error {
  constructor(
    readonly kind: A2aErrorKind,
    message: string,
    /** `issues` is all that a schema found wrong, and the message names the first. */
    readonly details: { field?: string; issues?: Issue[] } = {},
  ) {
    super(message);
  }
}

export function invalidParams(field: string, problem: string, issues?: Issue[]): A2aError {
  return new A2aError('InvalidParams', `${field}: ${problem}`, { field, issues });
}

/** The one answer for a task that does not exist and for one that is somebody else's. */
export function taskNotFound(): A2aError {
  return new A2aError('TaskNotFound', 'Task not found');
}

/** For overload, make it once and throw it often: capturing a stack costs more than the rest of a refusal. */
export function unavailable(reason: string): A2aError {
  return new A2aError('Unavailable', reason);
}
