import { bareReply, CONFIRMATION, readYesOrNo } from '#agent';
import { subjectOf } from './classifier/terms.js';
import { plainOf } from './classifier/text.js';
import type { Offer } from './consent.js';
import type { Intent, Question } from './contract/routing.js';
import { hasEffects, referenceOf, textsOf } from './contract/skill.js';
import { clausesOf, declines } from './request/clauses.js';

const WORDING = {
  en: {
    chooseToAct: (words: string) => `Which should I go ahead with for ${words}? Answer with its number, or "none".`,
    choose: 'Which do you mean? Answer with its number, or "none".',
  },
  zh: {
    chooseToAct: (words: string) => `对于 ${words}，要执行哪一项？请回答序号，或“都不是”。`,
    choose: '您指的是哪一项？请回答序号，或“都不是”。',
  },
};

const TAKES_NONE = /^(?:(?:none|neither)(?: one| of \w+)?|都不[是要用对]?了?)$/u;
const ORDINALS = [
  /^(?:1|1st|first|one|former|一|前者)$/u,
  /^(?:2|2nd|second|two|latter|二|后者)$/u,
  /^(?:3|3rd|third|three|三)$/u,
];
const AROUND_ORDINAL = /\b(?:the|number|option)\b|(?<=\w) one\b|[选第个项]/gu;

/** The question shows the words that would be acted on, so a yes or a pick is consent, and the agent asks no more. */
export function questionAbout(offers: readonly Offer[], language: keyof typeof WORDING): Question {
  const labels = offers.map(({ skill }) => `"${textsOf(skill).name.replace(/\s+/g, ' ')}" (${referenceOf(skill)})`);
  const { choose, chooseToAct } = WORDING[language];
  const acting = offers.find(({ skill }) => hasEffects(skill));
  const words = JSON.stringify((acting ?? offers[0]!).intent.text);
  const text =
    labels.length === 1
      ? CONFIRMATION[language](labels[0]!, words)
      : [acting ? chooseToAct(words) : choose, ...labels.map((label, at) => `${at + 1}. ${label}`)].join('\n');
  return { text, options: offers.map(({ intent }) => (acting ? { ...intent, chosenBy: undefined } : intent)) };
}

/** The option that a reply picks, `declined` for a refusal, or undefined when it is neither. */
export function readAnswer({ options }: Question, reply: string): Intent | 'declined' | undefined {
  const text = bareReply(reply);
  const agrees = readYesOrNo(reply);
  if (agrees) return options.length === 1 ? options[0] : undefined;
  const bare = text.replace(AROUND_ORDINAL, '').trim();
  const counted = options[ORDINALS.findIndex((ordinal) => ordinal.test(bare))];
  if (counted) return counted;
  if (agrees === false || TAKES_NONE.test(text)) return 'declined';
  // "No refund" turns one option down. With more to it, or more options, it is a new request.
  if (declines({ text }))
    return options.length === 1 && clausesOf(plainOf(reply)).length === 1 ? 'declined' : undefined;

  // A reply names an option when it has no other words: "the invoice" does, "the invoice for May" is a new request.
  const words = subjectOf(bare);
  const named = options.filter((option) => {
    const own = subjectOf(referenceOf(option));
    return words.length > 0 && words.every((word) => own.includes(word));
  });
  return named.length === 1 ? named[0] : undefined;
}
