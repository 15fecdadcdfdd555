import { withoutDays } from '#samples/dates';
import { anyOf, COURTESY } from '#samples/dialogue';
import { CITIES, cityNamed } from './cities.js';

export interface Mention {
  /** A listed city's English name, or else as it was written. */
  name: string;
  listed: boolean;
  role?: 'from' | 'to';
}

const CITY = new RegExp(
  `(?<![a-z])(?:${CITIES.flatMap(({ names }) => names).join('|')})(?![a-z]|[东西南北中]?路|时间| time| road)` +
    `(?:市|[东西南北]?站|[东西南北](?![京安])|虹桥站?| (?:east|west|south|north|hongqiao)\\b|'s)?`,
  'g',
);

/** What requests about travel and weather are made of. An unlisted place is a run of any other words. */
const ENGLISH = `
  a about advance advice advise after afternoon again also am an and any are around at be before book booking business
  but buy by can case celsius check chinese city class cold conditions could current currently day days degrees depart
  departing destination detail details do does during early english evening expect fahrenheit fine for forecast from
  general get give go going good have head heading help here home hot how how's humid humidity i i'd i'll i'm idea if
  in instead is it it's know late later leave leaving let like local look make me mean meeting morning much my near
  need next night no noon not now of ok okay on one or our out outside plan rain raining rainy report reserve ride
  seat see should show snow snowing some sunny sure take tell temperature that the then there this ticket tickets time
  to town train travel traveling travelling trip umbrella up us visit want warm we weather week what what's whats when
  where which will windy with work would yes you`;
const CHINESE = `
  天气 预报 气温 温度 湿度 下雨 下雪 有雨 有雪 多少度 几度 冷不冷 热不热 会不会 要不要 需不需要 有没有 怎么样 怎样 咋样
  如何 情况 状况 带伞 雨伞 穿什么 晴天 火车票 高铁票 动车票 车票 火车 高铁 动车 列车 预订 预定 出发地 目的地 出发 出差
  旅游 旅行 开会 当地 那边 那里 那儿 这里 这边 本地 外面 现在 目前 最近 过去 回来 回家 上午 下午 晚上 早上 中午 傍晚
  查询 一下 一张 看看 告诉 知道 请问 帮忙 需要 打算 准备 计划 适合 建议 可以 什么 多少 哪里 随便 换成 改成 还是 时候
  日期 不 我 你 帮 给 想 要 查 看 问 订 买 坐 票 的 了 吗 呢 吧 啊 呀 那 是 在 从 到 去 至 往 回 和 与 或 会
  有 能 冷 热 好 玩`;
export const COMMON_WORDS = ENGLISH.trim().split(/\s+/);
const COMMON = new RegExp(`${COURTESY}|(?<![a-z'])(?:${anyOf(ENGLISH)})(?![a-z'])|${anyOf(CHINESE)}`, 'g');
const NAME =
  /\p{Script=Han}{2,12}|\p{Script=Latin}[\p{Script=Latin}'-]+(?: \p{Script=Latin}[\p{Script=Latin}'-]+){0,2}/gu;

const FROM_BEFORE =
  /(?:\b(?:from|leaving|leave|departing|out of|origin(?: is|:)?|i'?m in|i am in)|从|由|自|离开|(?:出发地|起点)[是为:]?|我(?:现在|人)?在) ?$/;
const FROM_AFTER = /^ ?(?:出发|[始开]?发)/;
const TO_BEFORE =
  /(?:\b(?:to|for|destination(?: is|:)?|arriv\w+ (?:in|at))|[到去至往回飞赴→>—~-]|抵达|到达|(?:目的地|终点)[是为:]?) ?$/;
const LEADS_ON = /^ ?(?:to\b|[到去至往回飞→>—~-]|开往|前往)/;
/** Where a name can only be a place's. */
const PLACE_BEFORE =
  /(?:\b(?:in|from|near|weather (?:for|at|of)|forecast for|about|(?:go|going|trip|train|ticket|seat|travel|[a-z]+ing) to|from .* to)|[从在到去至往那]) ?$/;
const PLACE_AFTER = /^[ ,的]*(?:weather|forecast|天气|气温|温度|会?下[雨雪]|冷|热|多少度|出发|呢)|^ ?到/;

/** The places that the text names, in order. With `bare`, an unlisted name needs no word such as "in" beside it. */
export function findPlaces(text: string, { bare = false } = {}): Mention[] {
  const plain = withoutDays(text);
  const blank = (written: string) => ','.repeat(written.length);
  const unlisted = [...plain.replace(CITY, blank).replace(COMMON, blank).matchAll(NAME)];
  const matches = [...plain.matchAll(CITY), ...unlisted].sort((one, other) => one.index - other.index);

  return matches.flatMap((match): Mention[] => {
    const [written] = match;
    const before = plain.slice(Math.max(match.index - 60, 0), match.index);
    const after = plain.slice(match.index + written.length);
    const city = cityNamed(written.replace(/'s$/, ''));
    const afterCity = matches.some(
      (other) =>
        !unlisted.includes(other) && /^ ?(?:to |[到至])$/.test(plain.slice(other.index + other[0].length, match.index)),
    );
    if (!city && !bare && !afterCity && !PLACE_BEFORE.test(before) && !PLACE_AFTER.test(after)) return [];
    const name = city?.en ?? written.replace(/'s$/, '').replace(/(?<!\S)\p{Ll}/gu, (letter) => letter.toUpperCase());
    return [{ name, listed: Boolean(city), role: roleOf(before, after) }];
  });
}

/** The normalized text with a comma in place of each listed city. */
export const withoutCities = (text: string): string => text.replace(CITY, ',');

/** The normalized text without the words that any request on travel or weather may have. */
export const withoutCommonWords = (text: string): string => text.replace(COMMON, '');

function roleOf(before: string, after: string): Mention['role'] {
  if (FROM_BEFORE.test(before) || FROM_AFTER.test(after)) return 'from';
  if (TO_BEFORE.test(before) && !(before.endsWith('for ') && LEADS_ON.test(after))) return 'to';
  return LEADS_ON.test(after) ? 'from' : undefined;
}
