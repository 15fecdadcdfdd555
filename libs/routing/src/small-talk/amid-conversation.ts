import { readYesOrNo } from '#agent';
import { plainOf } from '../classifier/text.js';
import type { SmallTalk } from '../contract/routing.js';
import type { RoutableSkill } from '../contract/skill.js';
import { SMALL_TALK } from './cards.js';

/** With a space around each word and each Chinese character, so that `includes` finds whole ones. */
const spaced = (text: string) => ` ${(plainOf(text).match(/\p{sc=Han}|[\p{L}']+/gu) ?? []).join(' ')} `;

const PHRASES = new Map(Array.from(SMALL_TALK, ([{ examples }, kind]) => [kind, examples.map(spaced)]));

/** How much of a text one example must make up. "Help" alone asks the orchestrator, and "help me undo it" does not. */
const SHARE: Record<SmallTalk, number> = { capabilities: 0.5, greeting: 0, thanks: 0, farewell: 0 };

/**
 * What remains of small talk when an agent is listening. "Evening" is like "Good evening", and is far likelier to be
 * said to the agent, so the text must hold a whole example.
 */
export function amidConversation(
  kind: SmallTalk,
  text: string,
  lastSkills: readonly RoutableSkill[],
): SmallTalk | undefined {
  const listeners = lastSkills.filter(({ singleTurn }) => !singleTurn);
  if (listeners.length === 0) return kind;
  const words = spaced(text);
  if (PHRASES.get(kind)!.some((phrase) => words.includes(phrase) && phrase.length >= SHARE[kind] * words.length))
    return kind;
  // A Rookery agent waits when it asks, so "OK" only acknowledges. Others may end their answer with a question.
  const acknowledges = kind === 'thanks' || readYesOrNo(text) === true;
  return acknowledges && listeners.every(({ confirmedBy }) => confirmedBy !== undefined) ? 'thanks' : undefined;
}
