import { labelsOf, subjectOf } from '../classifier/terms.js';
import { gistOf, plainOf } from '../classifier/text.js';
import { type RoutableSkill, textsOf } from '../contract/skill.js';
import { DAY, POINTS_BACK } from './wording.js';

/** Whether a text points elsewhere for its details ("the stock there") or has none ("and the invoice"). */
export function lacksDetails(text: string, skill: RoutableSkill): boolean {
  const gist = plainOf(text);
  if (POINTS_BACK.test(gist)) return true;
  const { name, tags, description } = textsOf(skill);
  const topic = new Set([name, ...tags, ...description].flatMap(subjectOf));
  return !/[\dπ]/.test(gist) && subjectOf(gist).every((word) => topic.has(word));
}

/** Whether a text has all the words of a skill's name, or of one of its tags. */
export function names(text: string, skill: RoutableSkill): boolean {
  const words = subjectOf(text);
  return labelsOf(skill).some((label) => label.every((word) => words.includes(word)));
}

const dayIn = (text: string) => DAY.exec(plainOf(text))?.[0];

/** People name a day once, for all that they ask. A text with none borrows it, if its skill's examples have days. */
export function withDayOf(source: string, text: string, skill: RoutableSkill): string {
  const day = dayIn(source);
  // A number may be a date in a form that `DAY` does not know.
  const dated = dayIn(text) !== undefined || /\p{Nd}|\bnow\b|现在|目前/iu.test(gistOf(text));
  return day && !dated && textsOf(skill).examples.some(dayIn) ? `${text}, ${day}` : text;
}
