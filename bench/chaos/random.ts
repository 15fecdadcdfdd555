import { hash } from 'node:crypto';

/** Choices that depend only on the seed and on their order. */
export class Random {
  private drawn = 0;

  constructor(private readonly seed: string) {}

  /** From `least` to `most`, both included. */
  between(least: number, most: number): number {
    return least + (hash('sha256', `${this.seed} ${this.drawn++}`, 'buffer').readUInt32BE() % (most - least + 1));
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)]!;
  }
}
