import type { Caller } from '#auth';
import type { Visibility } from '#persistence';
import { keyOf } from './keys.js';
import type { TaskRecord } from './task-record.js';

const owners = new WeakMap<Caller, string>();

/** A task belongs to the user, also when an agent created it on the user's behalf. */
export function ownerOf(caller: Caller): string {
  let owner = owners.get(caller);
  if (owner === undefined) owners.set(caller, (owner = keyOf(caller.tenant, caller.issuer, caller.subject)));
  return owner;
}

export function visibilityOf(agent: string, caller: Caller): Visibility {
  return { agent, owner: ownerOf(caller), actor: caller.actors[0] };
}

/** Who a task runs for, with the scopes of its latest turn. No token is needed, so none can have expired. */
export function callerOfTask({ row, turn }: TaskRecord): Caller {
  const { tenant, issuer, subject } = row;
  return { tenant, issuer, subject, scopes: turn.origin.scopes, actors: turn.origin.actors };
}
