import { Holdings } from '#capacity';
import type { TaskRow } from '#persistence';

export type User = Pick<TaskRow, 'tenant' | 'owner'>;

/** How far past the limit, as a multiple of it, borrowing may go. Users stop short, which leaves room for other tenants. */
const CEILING = { tenants: 2, users: 1.75 };

/**
 * Shares out slots or places in the queue. Unlike a `FairShare` it keeps nothing free, since its limit is soft: whoever
 * is short of an equal share borrows past it.
 */
export class Shares {
  private readonly holdings = new Holdings();

  constructor(readonly limit: number) {}

  get total(): number {
    return this.holdings.total;
  }

  ofTenant(tenant: string): number {
    return this.holdings.ofTenant(tenant);
  }

  ofUser({ tenant, owner }: User): number {
    return this.holdings.ofUser(tenant, owner);
  }

  add({ tenant, owner }: User, count: number): void {
    this.holdings.add(tenant, owner, count);
  }

  /**
   * Whether the user may have one more although the limit is reached, because others hold what an equal split would
   * give to its tenant, or to it within its tenant. Nobody borrows more than is left below the ceiling, given what is
   * `used`, so the next to come finds some too.
   */
  mayBorrow(user: User, used = this.total): boolean {
    const tenant = this.holdings.tenants.get(user.tenant);
    if (!tenant) return used < CEILING.tenants * this.limit;
    const share = this.limit / this.holdings.tenants.size;
    if (tenant.held < Math.min(share, CEILING.tenants * this.limit - used)) return true;
    const held = this.ofUser(user);
    const users = tenant.users.size + Number(held === 0);
    const isEven = tenant.users.size === tenant.held;
    return !isEven && held < Math.min(share / users, CEILING.users * this.limit - used);
  }
}
