/** Who a request acts for, as a verified token says. Verification is cached, so one token gives one object. */
export interface Caller {
  readonly tenant: string;
  readonly issuer: string;
  readonly subject: string;
  readonly scopes: readonly string[];
  /** The agents that the request came through, nearest first. Empty when the user calls directly. */
  readonly actors: readonly string[];
  /** On a delegated call, the target's skills that the calling app was granted. Unset, there is no such limit. */
  readonly skills?: readonly string[];
}

/** `*` is the local user's scope, and stands for every other. */
export function hasScope(caller: Caller, scope: string): boolean {
  return caller.scopes.includes(scope) || caller.scopes.includes('*');
}
