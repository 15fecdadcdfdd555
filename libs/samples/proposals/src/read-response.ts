import { type Content, readYesOrNo } from 'rookery';
import { z } from 'zod';
import { findDurations } from '#samples/dates';
import { normalize, withDigits } from '#samples/numbers';
import { days } from './proposal.js';

const Response = z.union([
  z.boolean(),
  days,
  z.object({ deadline: days }).transform(({ deadline }) => deadline),
  z.object({ accept: z.boolean() }).transform(({ accept }) => accept),
]);

/** All that may stand beside days that are proposed. Ways to turn days down are endless, so it is these that are listed. */
const PROPOSING =
  /\b(?:(?:how|what) about|no more than|at (?:the )?most|up to|make it|let'?s|say|try|go|with|for|in|within|i|i'd|i'll|we|you|they|can|could|would|will|do|it|that|give|offer|propose|accept|take|want|need|prefer|my|final|best|is|are|be|fine|ok|okay|good|works?|me|then|but|so|yes|sure|just|only|max|tops|instead|please|thanks)\b|不超过|行不行|可不可以|能不能|怎么样|如何|最多|顶多|可以|同意|接受|改成|完成|做完|之内|以内|谢谢|[那就我们你给要能好的行吧吗呢啊内]|[\s,.;!?。]/g;
const SUGGESTS = /about|can|could|would|ok|行|可以|能|怎么样|如何|[吗呢]/;
/** Turns the days down in more words than a no. */
const OBJECTS =
  /\b(?:too (?:long|late|slow)|unacceptable|(?:can'?t|cannot|won'?t|don'?t|not) (?:accept|agree)\w*|reject|decline|refuse|forget it)\b|不(?:接受|同意|行)|太[久长晚慢]|算了|拒绝/;
const MAX_LENGTH = 500;

/** An answer to a counter-offer: yes, no, or other days. Undefined if it is not plainly one of these. */
export function readResponse({ text, data }: Content): boolean | number | undefined {
  if (data !== undefined) return Response.safeParse(data).data;
  if (text.length > MAX_LENGTH || /\bwhy\b|为什么|为何|怎么要/i.test(text)) return undefined;
  // With no comma, "no 5 days" may propose them or turn them down.
  if (/^(?:no|nah|nope) \d/.test(withDigits(normalize(text)))) return undefined;
  const clauses = normalize(text).split(/(?<=[;。!?])|(?<=[,.])(?!\d)|(?<=\D[,.])|(?=\bbut\b)/);
  // In "7 days is too long, make it 5 days", only the second is proposed.
  const [offer, other] = clauses.filter(isOffer);
  if (!offer) return bareNumber(text) ?? readYesOrNo(text) ?? (OBJECTS.test(normalize(text)) ? false : undefined);
  const afterthoughts = clauses.slice(clauses.indexOf(offer) + 1).filter((each) => findDurations(each).length === 0);
  if (other || !isPlain(afterthoughts.join(' '))) return undefined;
  return days.safeParse(findDurations(offer)[0]?.days).data;
}

const isPlain = (words: string) => !words.replace(PROPOSING, '');

/** A bare "7 days?" is surprise, and no offer. */
function isOffer(clause: string): boolean {
  const [duration] = findDurations(clause);
  if (!duration || (clause.endsWith('?') && !SUGGESTS.test(clause))) return false;
  return isPlain(`${duration.before} ${duration.after}`);
}

export function bareNumber(text: string): number | undefined {
  const [, number] =
    /^(?:how about |what about |make it |say |那就?)?(\d+)[ .?!。吧呢]*$/.exec(withDigits(normalize(text))) ?? [];
  return days.safeParse(Number(number)).data;
}
