/** An agent that routes by itself acts on the words, whichever of its skills they were matched to. */
import type { Match } from './classifier/ranking.js';
import { readsWholeRequest } from './consent.js';
import type { RoutableSkill } from './contract/skill.js';
import type { IntentMatch } from './request/reading.js';

/** Whether a message to one skill does the same as a message to the other. */
export const isSameRecipient = (a: RoutableSkill, b: RoutableSkill): boolean =>
  a === b || (a.routesItself === true && a.agent === b.agent);

/**
 * Leaves no choice between two skills of such an agent, and one intent where each would send it the whole request,
 * which it would carry out twice. The least certain intent stays, so that the user is still asked about a guess.
 */
export function byRecipient(intents: readonly IntentMatch[]): IntentMatch[] {
  const kept: IntentMatch[] = [];
  for (const intent of intents.map(withSkillsPooled)) {
    const { skill, confidence } = intent.match;
    const getsWhole = skill.routesItself && readsWholeRequest(skill);
    const at = getsWhole ? kept.findIndex(({ match }) => isSameRecipient(match.skill, skill)) : -1;
    if (at < 0) kept.push(intent);
    else if (confidence < kept[at]!.match.confidence) kept[at] = intent;
  }
  return kept;
}

/** The likeliest skill of such an agent stands for it, with the confidence of them all. */
function withSkillsPooled(intent: IntentMatch): IntentMatch {
  const all = [intent.match, ...intent.rivals];
  if (!all.some(({ skill }) => skill.routesItself)) return intent;
  const pooled: Match[] = [];
  for (const match of all) {
    const at = pooled.findIndex(({ skill }) => isSameRecipient(skill, match.skill));
    if (at < 0) pooled.push(match);
    else pooled[at] = { ...pooled[at]!, confidence: Math.min(1, pooled[at]!.confidence + match.confidence) };
  }
  const [match, ...rivals] = pooled;
  return { ...intent, match: match!, rivals: rivals.sort((a, b) => b.confidence - a.confidence) };
}
