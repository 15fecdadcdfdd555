import { stemmer } from 'stemmer';
import { normalize } from '#agent';
import { type RoutableSkill, textsOf } from '../contract/skill.js';
import { gistOf } from './text.js';

const NUMBER = '0';
const OPERATOR = '+';
const SPELLED = String.raw`\b(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|fif)(?:teen|ty)|twenty|forty|hundred)\b|[一二两三四五六七八九][十百千万][零一二两三四五六七八九十百千万]*`;
/** One number although it has an operator, so that "f(2/3)" and "f 10^-4" do not read like "f(2) / 3". */
const COMPOSED = String.raw`(?<=\p{L}\(-?)\d+/\d+(?=\))|10\^-\d+`;
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;

/** A date, an operator between operands, a number, one character of a script without spaces, or a word. */
const TOKEN = new RegExp(
  [
    String.raw`(?<date>\d{4}[-/]\d\d?[-/]\d\d?)`,
    String.raw`(?<operator>(?<=(?:[\d)π°度]|degrees|radians|${SPELLED}) ?)(?:(?:\*\*|[-+*/^×÷−x%])(?= ?-?(?:[\d(.π√]|\p{L}+\())|!|(?:plus|minus|times|divided by|multiplied by)\b)|√)`,
    String.raw`(?<number>${SPELLED}|${COMPOSED}|(?:\d{1,9} ?\*? ?)?(?:π|pi\b)(?: ?/ ?\d+)?|\d+(?:[.,]\d+)*(?:e[-+]?\d+)?)`,
    `${UNSPACED}|°`,
    String.raw`(?:(?!${UNSPACED})[\p{L}\p{M}])+`,
  ].join('|'),
  'gu',
);

/** Words that frame a request and say nothing of its subject. */
const FRAMING = new Set(
  `a an the i me my we us our you your it its this that these those is are am was were be been do does did can could
  would will should may to of for in on at by with from about and or so if as then also please what how s t m d ll re
  ve there some any just like want need tell give get let know help have has had find out work show hi hello hey
  thanks thank check look up only too calculate compute value now ${NUMBER}
  的 了 吗 呢 吧 啊 我 你 您 们 是 请 帮 给 一 下 个 把 在 有 这 那 要 想 能 么 什 和 多 少 告 诉 怎 样 计 算 求 值 查 问 询 看 只 就`.split(
    /\s+/,
  ),
);

function tokensOf(text: string): string[] {
  return Array.from(normalize(text).matchAll(TOKEN), ({ 0: token, groups }) => {
    if (groups?.operator) return OPERATOR;
    if (groups?.number ?? groups?.date) return NUMBER;
    return isFraming(token) ? token : stemOf(token);
  });
}

/** A stem that collides with a framing word ("using" gives "us") would lose its subject. */
function stemOf(word: string): string {
  const stem = stemmer(word);
  return isFraming(stem) ? word : stem;
}

const isFraming = (token: string): boolean => FRAMING.has(token);

export interface Term {
  readonly weight: number;
  /** `subject` terms are single words that say what a text is about; `framing` ones are made of framing words alone. */
  readonly role: 'subject' | 'framing' | 'other';
}

const kind = (weight: number, role: Term['role'] = 'other') => ({
  plain: { weight, role },
  framing: { weight, role: 'framing' as const },
});
const WORD = kind(0.9, 'subject');
const STEM = kind(0.55, 'subject');
const PAIR = kind(0.55);
const NEARBY = kind(0.3);
const EDGE = kind(0.4);

/** What a subject word weighs together with its three beginnings. */
export const WHOLE_WORD: Term = {
  weight: Math.sqrt(WORD.plain.weight ** 2 + 3 * STEM.plain.weight ** 2),
  role: 'subject',
};

/**
 * A text's words, their beginnings, and their pairs. Beginnings join "config" to "configure";
 * letters inside a word are left out, since they would also join "unlock" to "lock".
 */
export function termsOf(text: string): Map<string, Term> {
  const tokens = tokensOf(text);
  const terms = new Map<string, Term>();
  tokens.forEach((token, at) => {
    const framing = isFraming(token);
    const variant = framing ? 'framing' : 'plain';
    terms.set(token, WORD[variant]);
    if (at === 0) terms.set(`^${token}`, EDGE[variant]);
    if (at === tokens.length - 1) terms.set(`${token}$`, EDGE[variant]);
    if (!framing) {
      for (let length = 3; length <= Math.min(5, token.length); length++) {
        terms.set(`${token.slice(0, length)}-`, STEM.plain);
      }
    }
    for (let gap = 1; gap <= Math.min(5, at); gap++) {
      const before = tokens[at - gap]!;
      const pairVariant = isFraming(before) ? variant : 'plain';
      if (gap === 1) terms.set(`${before} ${token}`, PAIR[pairVariant]);
      terms.set(before < token ? `${before}~${token}` : `${token}~${before}`, NEARBY[pairVariant]);
    }
  });
  return terms;
}

/** The words of a text that say what it is about. */
export const subjectOf = (text: string): string[] => tokensOf(gistOf(text)).filter((token) => !isFraming(token));

/** The words of a skill's name, and of each of its tags. */
export function labelsOf(skill: RoutableSkill): string[][] {
  const { name, tags } = textsOf(skill);
  return [name, ...tags].map(subjectOf).filter((label) => label.length > 0);
}
