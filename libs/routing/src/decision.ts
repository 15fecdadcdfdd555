import { languageOf } from '#agent';
import { plainOf } from './classifier/text.js';
import { type Offer, routerAsks, wordsFor } from './consent.js';
import { stepId } from './contract/plan.js';
import type { Choice, Intent, Method, Question, Routing } from './contract/routing.js';
import { type Ranked, textsOf } from './contract/skill.js';
import { questionAbout } from './questions.js';
import type { IntentMatch } from './request/reading.js';
import { INQUIRES } from './request/wording.js';
import { byRecipient } from './self-routing.js';

export type Decision = Pick<Routing, 'selected' | 'questions'>;

/** What it takes for a match to be more than a guess: less when the user names it and no rival comes near. */
export const SURE = 0.8;
const NAMED = { confidence: 0.55, lead: 2.5 };
/** A rival with this much of the best one's confidence makes it a toss-up. */
const TOSS_UP = 0.75;

const REASONS: Record<Exclude<Method, 'model'>, string> = {
  classifier: "The request's words are like this skill's card",
  embeddings: "The request's words and meaning are like this skill's card",
  'follow-up': 'The request carries on from the last one, which this skill served',
};

const inquires = (text: string) => INQUIRES.test(plainOf(text));

export function isSure({ match: { confidence, named }, rivals: [rival] }: IntentMatch): boolean {
  return (
    confidence >= SURE || (named && confidence >= Math.max(NAMED.confidence, NAMED.lead * (rival?.confidence ?? 0)))
  );
}

/** Asking about a refund is not asking for one, however alike the words, if the skill's examples are all orders. */
export function merelyInquires({ words, match }: IntentMatch): boolean {
  const { examples } = textsOf(match.skill);
  return examples.length >= 3 && inquires(words) && !examples.some(inquires);
}

export function choiceOf({ skill: { agent, skill }, confidence }: Ranked, method: keyof typeof REASONS): Choice {
  return { agent, skill, confidence, method, reason: REASONS[method] };
}

/** Sorts intents into those to run and those to ask about first. */
export function decide(
  request: string,
  intents: readonly IntentMatch[],
  method: 'classifier' | 'embeddings',
): Decision {
  const selected: Intent[] = [];
  const questions: Question[] = [];
  byRecipient(intents).forEach((detected, at) => {
    const { match, rivals, text, carried, doubtful } = detected;
    const options = [match, ...rivals.slice(0, 2).filter(({ confidence }) => confidence >= TOSS_UP * match.confidence)];
    // A foreign agent reads the words itself, and the user is already talking to it.
    const converses = detected.stays && match.skill.confirmedBy === undefined;
    const chosenBy = converses || (isSure(detected) && !merelyInquires(detected)) ? 'words' : 'guess';
    const offers = options.map((option): Offer => {
      const choice = choiceOf(option, carried ? 'follow-up' : method);
      const words = wordsFor(option.skill, text, request);
      return { skill: option.skill, intent: { id: stepId(at + 1), ...choice, text: words, needs: [], chosenBy } };
    });
    if (doubtful || offers.length > 1 || routerAsks(offers[0]!))
      questions.push(questionAbout(offers, languageOf(request)));
    else selected.push(offers[0]!.intent);
  });
  return { selected, questions };
}
