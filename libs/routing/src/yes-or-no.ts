import { normalize } from './text.js';

const YES = /^(?:(?:yes|yeah|yep|yup|ok|okay|sure|of course|是|好|对|行|要|嗯|可以|没错|没问题) ?)+$/u;
const NO = /^(?:no|nope|nah|否|不[是要用对]?了?)$/u;
const COURTESY = /\b(?:please|thanks|thank you)\b|谢谢|请|[的吧啊]/gu;

/** A short reply without its punctuation and courtesies. */
export function bareReply(reply: string): string {
  const spoken = normalize(reply.trim().slice(0, 200));
  return normalize(spoken.replace(/(?!')\p{P}/gu, ' ').replace(COURTESY, ''));
}

/** Undefined unless the reply is a yes or a no and nothing more. */
export function readYesOrNo(reply: string): boolean | undefined {
  const text = bareReply(reply);
  if (YES.test(text)) return true;
  return NO.test(text) ? false : undefined;
}
