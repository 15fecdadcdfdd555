import { type Caller, Forbidden, hasScope } from '#auth';

/** The tenant that a request is confined to. Only an operator may name another, or none and so mean all. */
export function tenantFor(caller: Caller, asked?: string): string | undefined {
  if (hasScope(caller, 'operator')) return asked;
  if (asked === undefined || asked === caller.tenant) return caller.tenant;
  throw new Forbidden('Missing scope: operator, which is needed for another tenant', ['operator']);
}
