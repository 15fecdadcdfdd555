import type { User } from './shares.js';
import type { Slots } from './slots.js';

/** The users whose tasks wait, with how many. Tenants take turns, and so do each tenant's users. */
export class Rotation {
  /** Both levels are in the order of their turns. */
  private readonly tenants = new Map<string, Map<string, number>>();

  get isEmpty(): boolean {
    return this.tenants.size === 0;
  }

  countOf({ tenant, owner }: User): number {
    return this.tenants.get(tenant)?.get(owner) ?? 0;
  }

  /** A user who is new here goes last. */
  add(user: User, count: number): void {
    const users = this.tenants.get(user.tenant) ?? new Map<string, number>();
    const left = this.countOf(user) + count;
    if (left > 0) users.set(user.owner, left);
    else users.delete(user.owner);
    if (users.size > 0) this.tenants.set(user.tenant, users);
    else this.tenants.delete(user.tenant);
  }

  /** Takes the counts of a newer one, and keeps its own order. */
  update(newer: Rotation): void {
    for (const user of this.users()) this.add(user, newer.countOf(user) - this.countOf(user));
    for (const user of newer.users()) this.add(user, newer.countOf(user) - this.countOf(user));
  }

  sendBack({ tenant, owner }: User): void {
    const users = this.tenants.get(tenant);
    if (!users) return;
    moveLast(this.tenants, tenant);
    moveLast(users, owner);
  }

  /** Gives the users of up to `most` tasks, strictly by turns. */
  take(most: number): User[] {
    const chosen: User[] = [];
    while (chosen.length < most) {
      const [user] = this.users();
      if (!user) break;
      this.add(user, -1);
      this.sendBack(user);
      chosen.push(user);
    }
    return chosen;
  }

  /** Takes slots for up to `most` tasks, and gives the user of each. */
  takeSlots(slots: Slots, most: number): User[] {
    const chosen: User[] = [];
    for (let user; chosen.length < most && (user = this.next(slots)); chosen.push(user)) {
      slots.take(user);
      this.add(user, -1);
      this.sendBack(user);
    }
    return chosen;
  }

  /** The tenant that holds the fewest slots, and its user who does. Turns settle a tie. */
  private next(slots: Slots): User | undefined {
    const { held } = slots;
    const userOf = (tenant: string): User => {
      const owner = least(this.tenants.get(tenant)!.keys(), (candidate) => held.ofUser({ tenant, owner: candidate }));
      return { tenant, owner: owner! };
    };
    const tenant = least(this.tenants.keys(), (candidate) =>
      slots.free > 0 || slots.mayBorrow(userOf(candidate)) ? held.ofTenant(candidate) : Infinity,
    );
    return tenant === undefined ? undefined : userOf(tenant);
  }

  private *users(): Iterable<User> {
    for (const [tenant, users] of this.tenants) for (const owner of users.keys()) yield { tenant, owner };
  }
}

/** The first key with the least finite count. */
function least(keys: Iterable<string>, countOf: (key: string) => number): string | undefined {
  let best: { key?: string; count: number } = { count: Infinity };
  for (const key of keys) {
    const count = countOf(key);
    if (count === 0) return key;
    if (count < best.count) best = { key, count };
  }
  return best.key;
}

function moveLast<Value>(map: Map<string, Value>, key: string): void {
  const value = map.get(key);
  if (map.delete(key)) map.set(key, value!);
}
