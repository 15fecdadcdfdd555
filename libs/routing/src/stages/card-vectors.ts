import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { outsideTrace } from '#telemetry';
import { VOTES } from '../classifier/ridge.js';
import { fingerprintOf, type RoutableSkill, textsOf } from '../contract/skill.js';
import { centreOf } from './vectors.js';

/** What routing needs of `#model`'s EmbeddingModel: a unit vector for each text. */
export interface Embedder {
  readonly available: boolean;
  embed(texts: readonly string[], signal?: AbortSignal): Promise<Float32Array[]>;
}

export interface EmbeddedCard {
  readonly whole: Float32Array;
  readonly passages: readonly { readonly vector: Float32Array; readonly vote: number }[];
}

/** Embeds each text once, for as long as it is among the `max` last used. */
export class TextVectors {
  private readonly known: LRUCache<string, Float32Array>;

  constructor(
    private readonly model: Embedder,
    max: number,
  ) {
    this.known = new LRUCache({ maxSize: max, sizeCalculation: () => 1 });
  }

  async of(texts: readonly string[], signal?: AbortSignal): Promise<Float32Array[]> {
    const found = new Map(texts.map((text) => [text, this.known.get(text)]));
    const missing = [...found.keys()].filter((text) => !found.get(text));
    const vectors = missing.length > 0 ? await this.model.embed(missing, signal) : [];
    missing.forEach((text, at) => {
      found.set(text, vectors[at]);
      this.known.set(text, vectors[at]);
    });
    return texts.map((text) => found.get(text)!);
  }
}

/** Embeds cards in the background: a request that gives up waiting leaves the work running for the next. */
export class CardVectors {
  private readonly texts: TextVectors;
  private readonly cards = new LRUCache<string, Promise<EmbeddedCard>>({ max: 5000 });
  private readonly sets = new WeakMap<readonly RoutableSkill[], Promise<EmbeddedCard[]>>();
  /** Few at a time, so that a request's own embedding never queues behind a whole network's. */
  private readonly limit = pLimit(2);

  constructor(model: Embedder) {
    this.texts = new TextVectors(model, 30_000);
  }

  of(skills: readonly RoutableSkill[]): Promise<EmbeddedCard[]> {
    let set = this.sets.get(skills);
    if (!set) {
      const failure = new AbortController();
      set = Promise.all(skills.map((skill) => this.cardOf(skill, failure.signal)));
      this.sets.set(skills, set);
      set.catch(() => {
        failure.abort();
        this.sets.delete(skills);
      });
    }
    return set;
  }

  private cardOf(skill: RoutableSkill, signal: AbortSignal): Promise<EmbeddedCard> {
    const fingerprint = fingerprintOf(skill);
    let card = this.cards.get(fingerprint);
    if (!card) {
      card = this.limit(() => outsideTrace(() => this.embed(skill, signal)));
      this.cards.set(fingerprint, card);
      card.catch(() => this.cards.delete(fingerprint));
    }
    return card;
  }

  private async embed(skill: RoutableSkill, signal: AbortSignal): Promise<EmbeddedCard> {
    signal.throwIfAborted();
    const { name, description, examples } = textsOf(skill);
    const vectors = await this.texts.of([name, ...description, ...examples]);
    const whole = centreOf(vectors);
    const passages = vectors.map((vector) => ({ vector, vote: VOTES.example }));
    return { whole, passages: [...passages, { vector: whole, vote: VOTES.whole }] };
  }
}
