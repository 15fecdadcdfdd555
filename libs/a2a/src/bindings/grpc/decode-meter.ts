import { KeyWeigher, MEMBER_WEIGHT, OBJECT_WEIGHT, type RequestMemory } from '#capacity';
import type { ObjectBudget } from '#protocol';

/** So much weight is added up before it is charged. */
const STEP = 4096;

/** A protocol buffer cannot be weighed beforehand, as JSON is, so its decoder reports what it is about to build. */
export class DecodeMeter {
  private readonly keys = new KeyWeigher();
  private uncharged = 0;

  constructor(
    private readonly objects: ObjectBudget,
    private readonly memory: RequestMemory,
  ) {}

  object(): void {
    this.objects.spend();
    this.add(OBJECT_WEIGHT);
  }

  member(): void {
    this.add(MEMBER_WEIGHT);
  }

  map(entries: readonly [string, unknown][]): void {
    this.add(this.keys.weigh(entries.map(([key]) => key)));
  }

  private add(weight: number): void {
    this.uncharged += weight;
    if (this.uncharged < STEP) return;
    this.memory.parsing(this.uncharged);
    this.uncharged = 0;
  }
}
