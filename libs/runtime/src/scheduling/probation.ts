import type { Execution } from '../execution/execution.js';

/** A suspect that this replica has claimed. */
export interface Probationer {
  groupSize: number;
  /** By `performance.now()`. */
  until: number;
  execution?: Execution;
}

/**
 * The suspects that a crash of this replica would point to. One is cleared when it ends, or when its lease is renewed
 * after its probation, which is also how a takeover reads the task's row.
 */
export class Probation {
  private readonly suspects = new Set<Probationer>();

  /** How many more suspects of this group size may be resumed now. */
  roomFor(groupSize: number): number {
    let most = groupSize;
    for (const suspect of this.suspects) {
      if (suspect.execution && suspect.execution.leasedAt > suspect.until) this.suspects.delete(suspect);
      else most = Math.min(most, suspect.groupSize);
    }
    return most - this.suspects.size;
  }

  begin(groupSize: number, probationMs: number): Probationer {
    const suspect = { groupSize, until: performance.now() + probationMs };
    this.suspects.add(suspect);
    return suspect;
  }

  end(suspect: Probationer): void {
    this.suspects.delete(suspect);
  }
}
