import { languageOf } from '#agent';
import { readsWholeRequest, routerAsks, wordsFor } from './consent.js';
import { stepId } from './contract/plan.js';
import type { Intent } from './contract/routing.js';
import { hasEffects, type RoutableSkill } from './contract/skill.js';
import { type Decision, isSure, merelyInquires, SURE } from './decision.js';
import { questionAbout } from './questions.js';
import { hasMoreClauses } from './request/clauses.js';
import type { IntentMatch } from './request/reading.js';
import { isSameRecipient } from './self-routing.js';
import type { Verdict } from './stages/chat-stage.js';
import { StageError } from './stages/stage.js';

/** What it takes to overrule a chat model. */
const CERTAIN = 0.9;
/** Below this, a chat model is guessing. */
const GUESS = 0.5;

/**
 * A chat model's verdict, held against what the earlier stages found: it may settle their doubts, but not drop what
 * they were certain of, nor start effects that they saw no sign of.
 */
export function decideByModel(request: string, intents: readonly IntentMatch[], verdict: Verdict): Decision {
  const { steps, confidence, reason } = verdict;
  if (contradicts(verdict, request, intents)) throw new StageError('contradicted what the request plainly asks for');
  if (confidence < GUESS) throw new StageError('was unsure');

  const offers = steps.map(({ skill, text, needs }, at) => {
    const once = steps.filter((step) => isSameRecipient(step.skill, skill)).length === 1;
    const detected = once ? intents.find(({ match }) => match.skill === skill) : undefined;
    // The user's own words are safer than a retelling, so a model's text serves only where it divides the request anew.
    const keepsWords =
      needs.length === 0 && (hasEffects(skill) || (!isPlan(verdict) && steps.length === intents.length));
    const ownWords = steps.length === 1 ? (detected?.text ?? request) : keepsWords ? detected?.text : undefined;
    const backed = detected && !merelyInquires(detected) && (confidence >= SURE || isSure(detected));
    const intent: Intent = {
      agent: skill.agent,
      skill: skill.skill,
      confidence,
      method: 'model',
      reason,
      id: stepId(at + 1),
      text: once ? wordsFor(skill, ownWords ?? text, request) : text,
      needs: needs.map(stepId),
      chosenBy: backed ? 'words' : 'guess',
    };
    // The whole request, sent twice, would do the same thing twice. So the caller confirms each retelling.
    return { skill, intent, risky: routerAsks({ skill, intent }) || (!once && readsWholeRequest(skill)) };
  });
  return {
    selected: offers.filter(({ risky }) => !risky).map(({ intent }) => intent),
    questions: offers.filter(({ risky }) => risky).map((offer) => questionAbout([offer], languageOf(request))),
  };
}

const isPlan = ({ steps }: Verdict) => steps.some(({ needs }) => needs.length > 0);
const stepsFor = ({ steps }: Verdict, skill: RoutableSkill) => steps.filter((step) => step.skill === skill).length;

function contradicts(verdict: Verdict, request: string, intents: readonly IntentMatch[]): boolean {
  const certain = intents.filter(({ match }) => match.confidence >= CERTAIN).map(({ match }) => match.skill);
  const settled = certain.length > 0 && certain.length === intents.length && !hasMoreClauses(request, intents.length);
  // A plan may regroup the parts, so it need only keep in touch with them. Any other answer must have each of them.
  if (isPlan(verdict)) return settled && certain.every((skill) => stepsFor(verdict, skill) === 0);
  const drops = certain.some((skill) => stepsFor(verdict, skill) < certain.filter((same) => same === skill).length);
  return drops || (settled && verdict.steps.length > intents.length);
}
