import { normalize, subjectOf } from './classifier/terms.js';
import { declines } from './request/clauses.js';
import type { Intent, Question } from './routing.js';
import { referenceOf, textsOf, type RoutableSkill } from './skill.js';

const WORDING = {
  en: {
    confirm: (label: string) => `Should I go ahead with ${label}? Answer yes or no.`,
    choose: 'Which do you mean? Answer with its number, or "none".',
  },
  zh: {
    confirm: (label: string) => `要执行 ${label} 吗？请回答“是”或“否”。`,
    choose: '您指的是哪一项？请回答序号，或“都不是”。',
  },
};

const YES =
  /^(?:(?:y|yes|yeah|yep|yup|ok|okay|sure|right|correct|confirm(?:ed)?|please|thanks|thank you|go ahead|go on|proceed|do it|do|book it|that's right|of course|是|好|对|行|要|嗯|可以|确认|确定|继续|执行|没错|没问题|谢谢|请|的|吧|啊) ?)+$/u;
const NO =
  /^(?:(?:n|no|nope|nah|none|neither|of them|of those|one|cancel|stop|don't|do not|not now|never mind|it|please|thanks|thank you|否|不|都不|先不|别|取消|算了|是|要|用|对|了|的|谢谢) ?)+$/u;
const ORDINALS = [
  /^(?:1|1st|first|one|former|一|前者)$/u,
  /^(?:2|2nd|second|two|latter|二|后者)$/u,
  /^(?:3|3rd|third|three|三)$/u,
];
const AROUND_ORDINAL = /\b(?:the|number|option|please)\b|(?<=\w) one\b|[选第个项吧]/gu;

export function questionAbout(
  offers: readonly { skill: RoutableSkill; intent: Intent }[],
  language: keyof typeof WORDING,
): Question {
  const labels = offers.map(({ skill }) => `"${textsOf(skill).name.replace(/\s+/g, ' ')}" (${referenceOf(skill)})`);
  const { confirm, choose } = WORDING[language];
  const text =
    labels.length === 1
      ? confirm(labels[0]!)
      : [choose, ...labels.map((label, at) => `${at + 1}. ${label}`)].join('\n');
  return { text, options: offers.map(({ intent }) => intent) };
}

/** The option that a reply picks, `declined` for a refusal, or undefined when it is neither. */
export function readAnswer({ options }: Question, reply: string): Intent | 'declined' | undefined {
  const text = normalize(
    reply
      .trim()
      .slice(0, 200)
      .replace(/(?!['’])\p{P}/gu, ' '),
  );
  if (YES.test(text)) return options.length === 1 ? options[0] : undefined;
  const bare = text.replace(AROUND_ORDINAL, '').trim();
  const counted = options[ORDINALS.findIndex((ordinal) => ordinal.test(bare))];
  if (counted) return counted;
  if (NO.test(text)) return 'declined';
  if (declines({ text })) return undefined;

  // A reply names an option when it has no other words: "the weather" does, "the weather in Paris" is a new request.
  const words = subjectOf(bare);
  const named = options.filter((option) => {
    const own = subjectOf(referenceOf(option));
    return words.length > 0 && words.every((word) => own.includes(word));
  });
  return named.length === 1 ? named[0] : undefined;
}
