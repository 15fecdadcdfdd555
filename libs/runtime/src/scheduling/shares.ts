import type { TaskRow } from '#persistence';

export type User = Pick<TaskRow, 'tenant' | 'owner'>;

/** How far past the limit, as a multiple of it, borrowing may go. Users stop short, which leaves room for other tenants. */
const CEILING = { tenants: 2, users: 1.75 };

/** How much of one limited thing each tenant, and each of its users, holds. */
export class Shares {
  total = 0;
  private readonly tenants = new Map<string, { held: number; users: Map<string, number> }>();

  constructor(readonly limit: number) {}

  ofTenant(tenant: string): number {
    return this.tenants.get(tenant)?.held ?? 0;
  }

  ofUser({ tenant, owner }: User): number {
    return this.tenants.get(tenant)?.users.get(owner) ?? 0;
  }

  add({ tenant: name, owner }: User, count: number): void {
    const tenant = this.tenants.get(name) ?? { held: 0, users: new Map<string, number>() };
    const held = (tenant.users.get(owner) ?? 0) + count;
    this.total += count;
    tenant.held += count;
    if (held > 0) tenant.users.set(owner, held);
    else tenant.users.delete(owner);
    if (tenant.held > 0) this.tenants.set(name, tenant);
    else this.tenants.delete(name);
  }

  /**
   * Whether the user may have one more although the limit is reached, because others hold what an equal split would
   * give to its tenant, or to it within its tenant. Nobody borrows more than is left below the ceiling, given what is
   * `used`, so the next to come finds some too.
   */
  mayBorrow(user: User, used = this.total): boolean {
    const tenant = this.tenants.get(user.tenant);
    if (!tenant) return used < CEILING.tenants * this.limit;
    const share = this.limit / this.tenants.size;
    if (tenant.held < Math.min(share, CEILING.tenants * this.limit - used)) return true;
    const held = this.ofUser(user);
    const users = tenant.users.size + Number(held === 0);
    const isEven = tenant.users.size === tenant.held;
    return !isEven && held < Math.min(share / users, CEILING.users * this.limit - used);
  }
}
