/** How much of one limited thing each tenant, and each of its users, holds. Only those who hold some are listed. */
export class Holdings {
  total = 0;
  readonly tenants = new Map<string, { held: number; readonly users: Map<string, number> }>();

  ofTenant(tenant: string): number {
    return this.tenants.get(tenant)?.held ?? 0;
  }

  ofUser(tenant: string, user: string): number {
    return this.tenants.get(tenant)?.users.get(user) ?? 0;
  }

  add(tenant: string, user: string, amount: number): void {
    let account = this.tenants.get(tenant);
    if (!account) this.tenants.set(tenant, (account = { held: 0, users: new Map() }));
    this.total += amount;
    account.held += amount;
    const ofUser = (account.users.get(user) ?? 0) + amount;
    if (ofUser > 0) account.users.set(user, ofUser);
    else account.users.delete(user);
    if (account.held <= 0) this.tenants.delete(tenant);
  }
}
