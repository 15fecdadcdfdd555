import type { Language } from './language.js';
import { normalize } from './normalize.js';

/** A pattern for a text that is made of these phrases and nothing else. */
const only = (english: string, chinese: string) => new RegExp(`^(?:(?:(?:${english})\\b|${chinese}) ?)+$`, 'u');

const YES = ['yes|yeah|yep|yup|ok|okay|sure|of course', '是|好|对|行|要|嗯|可以|没错|没问题'] as const;
const NO = ['no|nope|nah', '否|不[是要用对]?了?'] as const;
const LITERAL = { yes: only(...YES), no: only(...NO) };

/** With the phrases that mean yes or no only in answer to a proposal. */
const ANY = {
  yes: only(
    `${YES[0]}|y|no problem|(?:i have )?no objections?|(?:i )?(?:agreed?|accept(?:ed)?|confirm(?:ed)?)|go (?:ahead|on)|proceed|do(?: it)?|deal|all ?right|(?:(?:that's|that is|it's|sounds) )?(?:fine|good|great|right|correct|acceptable|ok|okay|a deal)|(?:that )?works|(?<=\\S )(?:for me|then)`,
    `${YES[1]}|(?<=[好行])了|(?:那就?|我们?)好|(?:那就?|我们?)?(?:同意|接受|确认|确定|继续|执行|成交|就这样)|不错|没关系|👍`,
  ),
  no: only(
    `${NO[0]}|n|no way|not now|never(?: mind)?|forget it|(?:do not|don'?t)(?: do it)?|(?:i )?(?:decline|refuse|reject)|cancel|stop`,
    `${NO[1]}|不(?:行|好|可以|同意|接受)|先不|别|算了|拒绝|取消|放弃`,
  ),
};

const COURTESY =
  /\b(?:please|pls|(?:many )?(?:thanks|thank you)(?: a lot| (?:so|very) much)?|thx|cheers)\b|谢谢[你您]?|多谢|请|[的吧啊呀]/gu;
/** No plain yes or no is longer, and it bounds what the patterns search. */
const MAX_LENGTH = 60;

/** A short reply without its punctuation and courtesies. */
export function bareReply(reply: string): string {
  const spoken = normalize(reply.trim().slice(0, 200));
  return normalize(spoken.replace(/(?!')\p{P}/gu, ' ').replace(COURTESY, ''));
}

/**
 * Undefined unless the reply is a yes or a no and nothing more: "yes, but on Friday" and "ok?" are neither.
 * `literal` is for a reply that need not answer a yes-or-no question, where "good" or "stop" is just a word.
 */
export function readYesOrNo(reply: string, { literal = false } = {}): boolean | undefined {
  if (reply.trim().length > MAX_LENGTH || /[?？]/.test(reply)) return undefined;
  const text = bareReply(reply);
  const { yes, no } = literal ? LITERAL : ANY;
  // Its comma is all that tells "No, problem" from "No problem".
  if (yes.test(text)) return /^no[^\w\s]/.test(normalize(reply)) ? undefined : true;
  return no.test(text) ? false : undefined;
}

/** The question that confirms an effect, whether the router or the skill's own agent asks it. */
export const CONFIRMATION: Record<Language, (skill: string, shown: string) => string> = {
  en: (skill, shown) => `Should I go ahead with ${skill}?\n${shown}\nAnswer yes or no.`,
  zh: (skill, shown) => `要执行 ${skill} 吗？\n${shown}\n请回答“是”或“否”。`,
};
