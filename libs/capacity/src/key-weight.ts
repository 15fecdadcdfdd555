import { isIndex } from '#protocol';

/** The sequences of keys that objects have begun with. Like V8's hidden classes, each is paid for once. */
type Shape = Map<string, Shape>;

const NEW_SHAPE_WEIGHT = 144;
/** Past these, shapes are forgotten and paid for again. V8 itself shares at most 1,536 ways on from one. */
const [MOST_SHAPES, MOST_BRANCHES] = [16_384, 1024];
/** From so many keys on, an object is a hash table, as is one with a few high indexes. */
const TABLE_KEYS = 128;
const TABLE_ENTRY_WEIGHT = 72;
/** Keys such as "34" take an array with a slot for each lower index, unless that is three times as large as a table. */
const [SLOT_WEIGHT, SLOTS_PER_INDEX] = [8, 36];
/** A document's first keys are its envelope's, whose shapes all documents share. */
const FREE_KEYS = 24;

/** One object's keys so far. */
export class ObjectKeys {
  shape?: Shape;
  names = 0;
  indexes = 0;
  slots = 0;
  weight = 0;
}

/** Estimates what the keys of one document's objects take once parsed. Rows that repeat their keys pay for them once. */
export class KeyWeigher {
  private root?: Shape;
  private shapes = 0;
  private free = FREE_KEYS;

  add(object: ObjectKeys, key: string): void {
    if (isIndex(key)) {
      object.indexes++;
      object.slots = Math.max(object.slots, Number(key) + 1);
    } else if (++object.names < TABLE_KEYS && this.free-- <= 0 && !this.isKnown(object, key)) {
      object.weight += NEW_SHAPE_WEIGHT;
    }
  }

  /** For when all of the object's keys were added. */
  weightOf({ names, indexes, slots, weight }: ObjectKeys): number {
    const forNames = names < TABLE_KEYS ? weight : names * TABLE_ENTRY_WEIGHT;
    if (indexes === 0) return forNames;
    return forNames + (slots <= indexes * SLOTS_PER_INDEX ? slots * SLOT_WEIGHT : (indexes + 1) * TABLE_ENTRY_WEIGHT);
  }

  weigh(keys: Iterable<string>): number {
    const object = new ObjectKeys();
    for (const key of keys) this.add(object, key);
    return this.weightOf(object);
  }

  private isKnown(object: ObjectKeys, key: string): boolean {
    const shape = object.shape ?? (this.root ??= new Map<string, Shape>());
    object.shape = shape.get(key);
    if (object.shape) return true;
    if (shape.size === MOST_BRANCHES) shape.clear();
    if (++this.shapes % MOST_SHAPES === 0) this.root = undefined;
    shape.set(key, (object.shape = new Map()));
    return false;
  }
}
