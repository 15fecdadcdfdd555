import { setImmediate } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { RoutableSkill } from '../contract/skill.js';
import { CardIndex } from './card-index.js';
import { Classifier } from './classifier.js';

const SLICE_MS = 4;
const SPARE_CARDS = 1000;

type Skills = readonly RoutableSkill[];

/** A classifier for each set of skills in use, all on one index. */
export class ClassifierCache {
  private readonly classifiers = new LRUCache<Skills, Promise<Classifier>>({ max: 64 });
  private index = new CardIndex();
  private renewing = false;
  /** The index's size when it last held only cards in use. */
  private cardsInUse = 0;

  for(skills: Skills): Promise<Classifier> {
    const classifier = this.classifiers.get(skills) ?? this.build(skills, this.index);
    this.classifiers.set(skills, classifier);
    return classifier;
  }

  private async build(skills: Skills, index: CardIndex): Promise<Classifier> {
    await fill(index, skills);
    this.cardsInUse = Math.max(this.cardsInUse, skills.length);
    if (!this.renewing && this.index.size > 2 * this.cardsInUse + SPARE_CARDS) void this.renew();
    return new Classifier(skills, index);
  }

  /** An index never forgets, so one that old cards have bloated is replaced, while requests go on using it. */
  private async renew(): Promise<void> {
    this.renewing = true;
    const index = new CardIndex();
    await fill(index, [...this.classifiers.keys()].slice(0, 16).flat());
    this.index = index;
    this.cardsInUse = index.size;
    this.classifiers.clear();
    this.renewing = false;
  }
}

/** Reads cards in slices, so that other requests are served in between. */
async function fill(index: CardIndex, skills: Skills): Promise<void> {
  let sliceEnd = performance.now() + SLICE_MS;
  for (const skill of skills) {
    index.add(skill);
    if (performance.now() < sliceEnd) continue;
    await setImmediate();
    sliceEnd = performance.now() + SLICE_MS;
  }
}
