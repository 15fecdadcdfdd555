/**
 * What the outside world saw of one program, over all of its runs and retries.
 *
 * A trail is the outcomes that led to a place in the program, by statement id. Once the world has seen something that
 * rests on a trail (an effect, a question or the result), every later run must meet those same outcomes.
 */
export class Witness {
  faults = [];
  /** For each step, the idempotency key of each time that it ran. */
  effects = new Map();
  private readonly binding = new Map();

  /** Returns how often the effect has now run. */
  effect(id, key, trail) {
    this.bind(trail);
    const keys = [...(this.effects.get(id) ?? []), key];
    this.effects.set(id, keys);
    if (key !== keys[0]) this.faults.push(`${id} ran under two keys`);
    return keys.length;
  }

  /** Returns the trail with the outcome added. */
  outcome(id, outcome, trail) {
    const bound = this.binding.get(id) ?? outcome;
    if (bound !== outcome) this.faults.push(`${id} was acted on as "${bound}", and then gave "${outcome}"`);
    return { ...trail, [id]: outcome };
  }

  bind(trail) {
    for (const [id, outcome] of Object.entries(trail)) {
      this.outcome(id, outcome, {});
      if (!this.binding.has(id)) this.binding.set(id, outcome);
    }
  }
}
