import { withoutDays } from '#samples/dates';
import { anyOf, clausesAbout, COURTESY, SUBJECTS } from '#samples/dialogue';
import { normalize } from '#samples/numbers';
import { withoutCities } from '#samples/places';

/**
 * All that an order for one ordinary seat is made of, besides its cities and its day. Ways to ask for something else
 * ("remind me to…", "for my parents", "after lunch") are endless, so it is the plain words that are listed.
 */
const ENGLISH = `
  a an one the this it i i'd i'm am me my for from to on in at of out and by ok okay like want
  need book reserve buy purchase get order make reservation booking train rail railway high speed bullet ticket seat
  single way travel travelling traveling go going head heading leave leaving depart departing departure origin
  destination date station business trip work meeting morning afternoon evening help take there lot`;
const CHINESE = `
  帮忙 需要 预订 预定 购买 一张 一下 火车 高铁 动车 列车 单程 出发地 目的地 出发 日期 时间 开往 前往 人在 来 出差
  开会 旅游 上午 早上 早晨 下午 晚上 傍晚 帮 给 替 为 我 想 要 订 定 买 张 个 车 票 坐 乘 从 由 自 在 到
  去 至 回 走 是 的 那 就 吧 吗 啊 呀`;
/** "Can" and "you" are plain only in these frames: "can I book" and "you would book" order nothing. */
const REQUESTING =
  /\b(?:(?:can|could|would) you(?! (?:like|want|need))|i would like|i want you to)\b|你?(?:能|可以)(?=[帮给替])|你(?=[帮给替])/
    .source;
const PLAIN = new RegExp(
  `${COURTESY}|${REQUESTING}|(?<![a-z'])(?:(?:origin|destination|date) is|${anyOf(ENGLISH)})(?![a-z'])|(?<!\\d)1 ?(?=ticket|seat|张)|${anyOf(CHINESE)}`,
  'g',
);
/** Plain words that add up to something else. */
const NOT_PLAIN = /business (?!trip)|\b(?:me and|and me|am i)\b|\bby ,|来回|回来|(?:张.*){2}/;
const ORDERS = /\b(?:book|reserv|buy|purchase|get|order|need|want|like|ticket|seat)|[订定买票要想]/;
/** "My ticket" is a thing, and no order for one. */
const OWNED = /\bmy (?:train )?\w+/g;
const SPEAKS_OF_SELF = /\b(?:i|my)\b|我/;

/** Whether the normalized text asks for nothing but one seat, so that it can be booked with no question. */
export function isPlainOrder(said: string, { answering }: { answering: boolean }): boolean {
  const rest = withoutCities(withoutDays(answering ? said.replace(/^let's say /, '') : said));
  // "I am going to Wuhan by train" orders nothing.
  if (!answering && SPEAKS_OF_SELF.test(rest) && !ORDERS.test(rest.replace(OWNED, ''))) return false;
  return !NOT_PLAIN.test(rest) && !isAboutThePast(rest) && isBlank(rest.replace(PLAIN, ''));
}

/** Thanks or an apology that has an object is for something already done: "thanks for booking…", 谢谢你帮我订…. */
function isAboutThePast(text: string): boolean {
  return [...text.matchAll(new RegExp(COURTESY, 'g'))].some(({ 0: phrase, index }) => {
    const next = text.slice(index + phrase.length);
    return phrase.includes('谢') ? /^\p{sc=Han}/u.test(next) : !phrase.endsWith('please') && /^ for\b/.test(next);
  });
}

/** A question of its own about the weather or a sum, which sets no condition on the order beside it. */
const ASKS =
  /^(?:(?:and|also|please|can you|could you) )*(?:(?:check|see|tell me|let me know|find out)(?: if| whether)?|show me|give me|get|look up|calculate|what(?:'s)?|how(?:'s)?|will|the)\b|^(?:请|再|帮我|帮忙)*(?:查询|查|看看?|告诉我|计算|算)|(?:怎么样|如何|多少度?|吗)$/;
const SIDE_WORDS = `
  a an the it it's i is be will need of in for at on there like going to local weather forecast temperature rain snow
  sunny hot cold warm umbrella sin sine cos cosine tan tangent degrees radians`;
const SIDE_HAN =
  '一下 当地 那里 那边 目的地 天气 预报 气温 温度 情况 会不会 要不要 会 要 下雨 下雪 带伞 冷 热 正弦 余弦 正切 值 度 的 是';
const SIDE = new RegExp(`${COURTESY}|(?<![a-z'])(?:${anyOf(SIDE_WORDS)})(?![a-z'])|${anyOf(SIDE_HAN)}|\\d`, 'g');

/** Whether a normalized clause on another subject is just a question, so that it leaves an order plain. */
export function isSideQuestion(clause: string): boolean {
  return ASKS.test(clause) && isBlank(withoutCities(withoutDays(clause.replace(ASKS, ' '))).replace(SIDE, ''));
}

const CANCELS = /\b(?:cancel|refund)\b|取消|退/;
const CANCELLING = new RegExp(
  `${COURTESY}|${REQUESTING}|(?<![a-z'])(?:${anyOf("cancel refund i i'd want like to my the train booking ticket reservation order number id")})(?![a-z'])|${anyOf('取消 退 掉 把 帮 给 我 想 要 的 一下 订单 号 火车 车 票 吧')}`,
  'g',
);

/** Whether a text, without its booking number, is nothing but an order to cancel. An answer needs no verb. */
export function isPlainCancellation(rest: string, { answering }: { answering: boolean }): boolean {
  return (answering || CANCELS.test(rest)) && !isMention(rest) && isBlank(rest.replace(CANCELLING, ''));
}

/** An order that is quoted, struck out or asked about is mentioned, and not given. "Can you…?" gives one. */
export function isMention(text: string): boolean {
  const said = normalize(text);
  if (/["“”「」『』《》«»`]|~~|^>|(?<![a-z])'(?!\d)/.test(said)) return true;
  if (/\p{Extended_Pictographic}/u.test(said.replace(new RegExp(COURTESY, 'g'), ''))) return true;
  const questions = said.match(/[^,;。.!?]*(?:\?|吗)/g) ?? [];
  return questions.some((question) => {
    const own = clausesAbout(question, SUBJECTS.tickets);
    const asksAboutOrder = own.own || (own.shared && !own.foreign);
    return asksAboutOrder && !new RegExp(REQUESTING).test(question);
  });
}

const isBlank = (rest: string) => !/[\p{L}\p{N}]/u.test(rest);
