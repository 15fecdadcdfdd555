import { subjectOf } from '../classifier/terms.js';
import { gistOf, plainOf } from '../classifier/text.js';
import type { PreviousTurn } from '../contract/routing.js';
import { referenceOf, type RoutableSkill } from '../contract/skill.js';
import { lacksDetails, withDayOf } from './details.js';
import { isClear } from './parts.js';
import type { IntentMatch, Reading } from './reading.js';
import { CONTINUES, ORDERS_ANEW, POINTS_BACK } from './wording.js';

/** More words than this make a request of its own, however it opens. */
const MAX_SUBJECT_WORDS = 5;
const CARRIED_CONFIDENCE = 0.75;

/** What it takes to leave a conversation's agent for a skill that is not named: less, the more the request says. */
const LEAVES = { substantial: 0.6, brief: 0.9 };

/** A conversation stays with its agent until a request clearly belongs elsewhere, or turns a skill down by name. */
export function inConversation(
  alone: Reading,
  text: string,
  previous: PreviousTurn,
  skills: readonly RoutableSkill[],
): Reading {
  const reading = followUp(alone, text, previous, skills);
  const lastSkills = skillsOf(previous, skills).filter(({ singleTurn }) => !singleTurn);
  const isSettled = ({ match, words, doubtful }: IntentMatch) =>
    !doubtful &&
    (previous.skills.some(({ agent }) => agent === match.skill.agent) ||
      match.confidence >= LEAVES.brief ||
      isClear(words, match, LEAVES.substantial));
  if (reading.intents.some(isSettled) || reading.declined.some(({ named }) => named)) return reading;
  // A card with examples shows what its skill does, so an order with a verb of its own is not for it.
  const ordersAnew = subjectOf(ORDERS_ANEW.exec(plainOf(text))?.[1] ?? '').length > 0;
  const hearers = lastSkills.filter(({ examples }) => !ordersAnew || examples.length === 0);
  const [first, ...others] = hearers.map((skill) => carried(skill, text));
  // After a turn that several skills served, they are rivals, and the user is asked which.
  return first
    ? { intents: [{ ...first, rivals: others.map(({ match }) => match), stays: true }], declined: [] }
    : reading;
}

/** Reads a turn in the light of the one before, which may lend it the skill or the details. */
function followUp(reading: Reading, text: string, previous: PreviousTurn, skills: readonly RoutableSkill[]): Reading {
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
