import { type Caller, hasScope } from '../caller.js';
import { Forbidden, InvalidToken, type GuardRefusal } from '../refusals.js';

/** What a route asks of its caller. */
export type Permission =
  | { kind: 'public' }
  | { kind: 'app' }
  | { kind: 'all'; scopes: readonly string[] }
  | { kind: 'any'; scopes: readonly string[] };

export const PERMISSION = Symbol('permission');

/** A handler's own permission replaces its controller's. */
export function permissionOf(controller: object, handler: object): Permission | undefined {
  return (Reflect.getMetadata(PERMISSION, handler) ?? Reflect.getMetadata(PERMISSION, controller)) as
    Permission | undefined;
}

/** A route that declares nothing is closed. */
export function refusalOf(caller: Caller, permission: Permission | undefined): GuardRefusal | undefined {
  if (!permission) return new Forbidden('This route declares no permission');
  if (permission.kind === 'public') return undefined;
  if (permission.kind === 'app') return caller.app ? undefined : new Forbidden('Only an enrolled app may do this');
  if (caller.app) return new InvalidToken('has the wrong audience');

  const missing = permission.scopes.filter((scope) => !hasScope(caller, scope));
  const allowed = permission.kind === 'all' ? missing.length === 0 : missing.length < permission.scopes.length;
  if (allowed) return undefined;
  return new Forbidden(`Missing scope: ${missing.join(permission.kind === 'all' ? ', ' : ' or ')}`, missing);
}
