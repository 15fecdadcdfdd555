/** The issuer and the audience of users' tokens. Each network has its own keys, so the names need not differ. */
export const NETWORK = 'rookery';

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
  /** Set when an enrolled app calls in its own name, as it does to register. */
  readonly app?: { readonly name: string; readonly agents: readonly string[] };
  /** The trace of the request, for the audit log. Only `@TracedCaller()` sets it, on a copy. */
  readonly traceId?: string;
}

export const DEFAULT_TENANT = 'default';

/** These are never delegated: an agent acts for a user, but does not administer for one. */
export const ADMINISTRATIVE_SCOPES: readonly string[] = ['admin', 'operator', 'audit:read'];

/** `*` is the local user's scope, and stands for every other. */
export function hasScope(caller: Caller, scope: string): boolean {
  if (caller.actors.length > 0 && ADMINISTRATIVE_SCOPES.includes(scope)) return false;
  return caller.scopes.includes(scope) || caller.scopes.includes('*');
}

/** For what the platform does of its own accord, and for callers that it could not identify. */
export function platformCaller(subject: string, scopes: string[] = []): Caller {
  return { tenant: DEFAULT_TENANT, issuer: 'rookery:platform', subject, scopes, actors: [] };
}

export const UNIDENTIFIED = platformCaller('unidentified');
