import { subjectOf } from '../classifier/terms.js';
import { gistOf, plainOf } from '../classifier/text.js';
import type { PreviousTurn } from '../contract/routing.js';
import { referenceOf, type RoutableSkill } from '../contract/skill.js';
import { lacksDetails, withDayOf } from './details.js';
import type { IntentMatch, Reading } from './reading.js';
import { CONTINUES, POINTS_BACK } from './wording.js';

/** More words than this make a request of its own, however it opens. */
const MAX_SUBJECT_WORDS = 5;
const CARRIED_CONFIDENCE = 0.75;

/** Reads a turn in the light of the one before, which may lend it the skill or the details. */
export function followUp(
  reading: Reading,
  text: string,
  previous: PreviousTurn,
  skills: readonly RoutableSkill[],
): Reading {
  const gist = plainOf(text);
  const continues = CONTINUES.test(gist);
  if (!continues && !POINTS_BACK.test(gist)) return reading;

  const lastSkills = skillsOf(previous, skills);
  const words = subjectOf(gist).length;
  // "Now 3 + 4" names nothing and is still complete, which a bare "0.3" never is.
  const complete = words > 0 && /\d[^\d.,]+\d/.test(gist);
  const changesSkill = reading.intents.some(({ match }) => match.named || (complete && match.confidence > 0.9));
  const brief = words <= MAX_SUBJECT_WORDS;
  if (continues && brief && !changesSkill && reading.declined.length === 0 && lastSkills.length > 0) {
    return { intents: lastSkills.map((skill) => carried(skill, withDayOf(previous.text, text, skill))), declined: [] };
  }
  const intents = reading.intents.map((detected) =>
    lacksDetails(text, detected.match.skill)
      ? { ...detected, text: `${gistOf(previous.text)}\n${detected.text}` }
      : detected,
  );
  return { ...reading, intents };
}

/** The last turn's skills that the caller may still use. */
export function skillsOf(previous: PreviousTurn, skills: readonly RoutableSkill[]): RoutableSkill[] {
  const references = new Set(previous.skills.map(referenceOf));
  return skills.filter((skill) => references.delete(referenceOf(skill)));
}

const carried = (skill: RoutableSkill, text: string): IntentMatch => ({
  match: { skill, score: 0, named: false, confidence: CARRIED_CONFIDENCE },
  rivals: [],
  words: text,
  text,
  carried: true,
});
