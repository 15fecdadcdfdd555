import type { Match } from './classifier/ranking.js';
import { gistOf, languageOf, normalize } from './classifier/terms.js';
import { stepId } from './plan.js';
import { questionAbout } from './questions.js';
import { clausesOf } from './request/clauses.js';
import type { Wish } from './request/intents.js';
import { INQUIRES } from './request/wording.js';
import type { Choice, Intent, Method, Question, Routing } from './routing.js';
import { hasEffects, type RoutableSkill } from './skill.js';
import type { Verdict } from './stages/chat-stage.js';
import { StageError } from './stages/stage.js';

export type Decision = Pick<Routing, 'selected' | 'questions'>;

/** What it takes to run a skill with effects unasked: less when the user names it and no rival comes near. */
const SURE = 0.8;
const NAMED = { confidence: 0.55, lead: 2.5 };
/** What it takes to overrule a chat model. */
const CERTAIN = 0.9;
/** A rival with this much of the best one's confidence makes it a toss-up. */
const TOSS_UP = 0.75;
/** Below this, a chat model is guessing. */
const GUESS = 0.5;

const REASONS: Record<Exclude<Method, 'model'>, string> = {
  classifier: "The request's words are like this skill's card",
  embeddings: "The request's words and meaning are like this skill's card",
  'follow-up': 'The request carries on from the last one, which this skill served',
};

const inquires = (text: string) => INQUIRES.test(normalize(gistOf(text)));

function isSure({ match: { confidence, named }, rivals: [rival] }: Wish): boolean {
  return (
    confidence >= SURE || (named && confidence >= Math.max(NAMED.confidence, NAMED.lead * (rival?.confidence ?? 0)))
  );
}

/** Asking about a ticket is not asking for one, however alike the words, if the skill's examples are all orders. */
function merelyInquires(text: string, { examples }: RoutableSkill): boolean {
  return examples.length >= 3 && inquires(text) && !examples.some(inquires);
}

export function choiceOf({ skill: { agent, skill }, confidence }: Match, method: keyof typeof REASONS): Choice {
  return { agent, skill, confidence, method, reason: REASONS[method] };
}

/** Sorts wishes into those to run and those to ask about first. */
export function decide(request: string, wishes: readonly Wish[], method: 'classifier' | 'embeddings'): Decision {
  const selected: Intent[] = [];
  const questions: Question[] = [];
  wishes.forEach((wish, at) => {
    const { match, rivals, text, words, contested, carried } = wish;
    const options = [match, ...rivals.slice(0, 2).filter(({ confidence }) => confidence >= TOSS_UP * match.confidence)];
    const offers = options.map((option) => ({
      skill: option.skill,
      intent: { ...choiceOf(option, carried ? 'follow-up' : method), id: stepId(at + 1), text, needs: [] },
    }));
    const risky = hasEffects(match.skill) && (!isSure(wish) || merelyInquires(words, match.skill));
    if (options.length > 1 || risky || contested) questions.push(questionAbout(offers, languageOf(request)));
    else selected.push(offers[0]!.intent);
  });
  return { selected, questions };
}

/**
 * A chat model's verdict, held against what the earlier stages found: it may settle their doubts, but not drop what
 * they were certain of, nor start effects that they saw no sign of.
 */
export function decideByModel(request: string, wishes: readonly Wish[], verdict: Verdict): Decision {
  const divisible = clausesOf(request).some(({ chained }, at) => chained || at >= wishes.length);
  const { steps, confidence, reason } = verdict;
  const isPlan = steps.some(({ needs }) => needs.length > 0);
  const wishesFor = (skill: RoutableSkill) => wishes.filter(({ match }) => match.skill === skill);
  const stepsFor = (skill: RoutableSkill) => steps.filter((step) => step.skill === skill);
  // A plan may regroup the parts, so it need only keep in touch with them. Any other answer must have each of them.
  const certain = wishes.filter(({ match }) => match.confidence >= CERTAIN).map(({ match }) => match.skill);
  const allCertain = certain.length > 0 && certain.length === wishes.length && !divisible;
  const contradicts = isPlan
    ? allCertain && certain.every((skill) => stepsFor(skill).length === 0)
    : certain.some((skill) => stepsFor(skill).length < wishesFor(skill).length) ||
      (allCertain && steps.length > wishes.length);
  if (contradicts) throw new StageError('contradicted what the request plainly asks for');
  if (confidence < GUESS) throw new StageError('was unsure');

  const offers = steps.map(({ skill, text, needs }, at) => {
    // The user's own words are safer than a retelling, so a model's text serves only where it divides the request.
    const [wish] = wishesFor(skill);
    const own = steps.length === 1 ? (wish?.text ?? request) : undefined;
    const intent: Intent = {
      agent: skill.agent,
      skill: skill.skill,
      confidence,
      method: 'model',
      reason,
      id: stepId(at + 1),
      text: own ?? text,
      needs: needs.map(stepId),
    };
    const backed =
      stepsFor(skill).length === 1 && wish !== undefined && !wish.contested && !merelyInquires(wish.words, skill);
    const risky = hasEffects(skill) && !(backed && (confidence >= SURE || isSure(wish)));
    return { skill, intent, risky };
  });
  return {
    selected: offers.filter(({ risky }) => !risky).map(({ intent }) => intent),
    questions: offers.filter(({ risky }) => risky).map((offer) => questionAbout([offer], languageOf(request))),
  };
}
