import { withoutDays } from '#dates';
import { anyOf, COURTESY } from '#dialogue';
import { withoutCities } from '#places';

/**
 * All that an order for one ordinary seat is made of, besides its cities and its day. Ways to ask for something else
 * ("remind me to…", "for my parents", "after lunch") are endless, so it is the plain words that are listed.
 */
const ENGLISH = `
  a an one the this it i i'd i'm am me my for from to on in at of out and by you ok okay can could would like want
  need book reserve buy purchase get order make reservation booking train rail railway high speed bullet ticket seat
  single way travel travelling traveling go going head heading leave leaving depart departing departure origin
  destination date station business trip work meeting morning afternoon evening help take there lot let's say`;
const CHINESE = `
  帮忙 可以 需要 预订 预定 购买 一张 一下 火车 高铁 动车 列车 单程 出发地 目的地 出发 日期 时间 开往 前往 人在 来 出差
  开会 旅游 上午 早上 早晨 下午 晚上 傍晚 帮 给 替 为 我 你 能 想 要 订 定 买 张 个 车 票 坐 乘 从 由 自 在 到
  去 至 回 走 是 的 那 就 吧 吗 啊 呀`;
const PLAIN = new RegExp(
  `${COURTESY}|(?<![a-z'])(?:(?:origin|destination|date) is|${anyOf(ENGLISH)})(?![a-z'])|(?<!\\d)1 ?(?=ticket|seat|张)|${anyOf(CHINESE)}`,
  'g',
);
/** Plain words that add up to something else. */
const NOT_PLAIN = /business (?!trip)|\b(?:me and|and me|you and)\b|\bby ,|来回|回来|(?:张.*){2}/;
const ORDERS = /\b(?:book|reserv|buy|purchase|get|order|need|want|like|ticket|seat)|[订定买票要想]/;
const SPEAKS_OF_SELF = /\b(?:i|my)\b|我/;

/** Whether the normalized text asks for nothing but one seat, so that it can be booked with no question. */
export function isPlainOrder(said: string, { answering }: { answering: boolean }): boolean {
  const rest = withoutCities(withoutDays(said));
  // "I am going to Wuhan by train" orders nothing.
  if (!answering && SPEAKS_OF_SELF.test(rest) && !ORDERS.test(rest)) return false;
  return !NOT_PLAIN.test(rest) && !/[\p{L}\p{N}]/u.test(rest.replace(PLAIN, ''));
}
