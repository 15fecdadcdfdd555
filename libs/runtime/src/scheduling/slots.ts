/** How many more tasks of one agent this replica may run, and how many it believes to be queued. */
export class Slots {
  queued = 0;
  /** Queued too, but for a replica with other code. */
  unrunnable = 0;
  private used = 0;

  constructor(private readonly capacity: number) {}

  get free(): number {
    return this.capacity - this.used;
  }

  get inUse(): boolean {
    return this.used > 0;
  }

  take(count = 1): void {
    this.used += count;
  }

  release(count = 1): void {
    this.used -= count;
  }
}
