import { entriesOf, ExpressionError } from './values.js';

/** Enough to pass on the largest request, and to spend in a fraction of a second. */
const UNITS = 2_000_000;
const CHARACTERS_PER_UNIT = 16;

/** What one template may spend. It counts values and not time, so a rerun on a busy replica gives the same result. */
export class Budget {
  private left = UNITS;

  /** Pays for a value by its whole size. */
  charge(value: unknown): void {
    const sized = typeof value === 'string' || value instanceof Uint8Array;
    this.spend(sized ? 1 + value.length / CHARACTERS_PER_UNIT : 1);
    if (Array.isArray(value)) for (const item of value) this.charge(item);
    else for (const entry of entriesOf(value) ?? []) this.charge(entry);
  }

  spend(units: number): void {
    this.left -= units;
    if (this.left < 0) throw new ExpressionError('the expression handles too much data; let an agent do this work');
  }
}
