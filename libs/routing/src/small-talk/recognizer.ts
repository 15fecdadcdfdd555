import type { ClassifierCache } from '../classifier/classifier-cache.js';
import { subjectOf } from '../classifier/terms.js';
import { gistOf } from '../classifier/text.js';
import type { SmallTalk } from '../contract/routing.js';
import type { RoutableSkill } from '../contract/skill.js';
import { SMALL_TALK } from './cards.js';

type Skills = readonly RoutableSkill[];

const MAX_LENGTH = 100;
/** An agent that does this well against the built-in cards makes small talk itself, and is left to. */
const AGENT_COMPETES = 0.02;
const VOCABULARY = new Set([...SMALL_TALK.keys()].flatMap(({ examples }) => examples.flatMap(subjectOf)));

/** Tells a greeting, thanks or "what can you do?" from a request for a skill. */
export class SmallTalkRecognizer {
  private readonly withBuiltIn = new WeakMap<Skills, Skills>();

  constructor(private readonly classifiers: ClassifierCache) {}

  /** @param fitsSkill Whether a skill would take the text. One word that small talk lacks then makes it a request. */
  async recognize(text: string, skills: Skills, fitsSkill: boolean): Promise<SmallTalk | undefined> {
    const gist = gistOf(text);
    if (gist.length > MAX_LENGTH || /\p{N}/u.test(gist)) return undefined;
    const words = subjectOf(gist);
    const unknown = words.filter((word) => !VOCABULARY.has(word)).length;
    if (unknown > (fitsSkill ? 0 : words.length / 2)) return undefined;

    const all = this.withBuiltIn.get(skills) ?? [...skills, ...SMALL_TALK.keys()];
    this.withBuiltIn.set(skills, all);
    const { best, matches } = (await this.classifiers.for(all)).classify(gist);
    const rival = matches.find(({ skill }) => !SMALL_TALK.has(skill));
    if (!best || (fitsSkill && rival && rival.confidence >= AGENT_COMPETES)) return undefined;
    return SMALL_TALK.get(best.skill);
  }
}
