import { withoutDays } from '#dates';
import { anyOf } from '#dialogue';
import { COMMON_WORDS, withoutCities } from '#places';

/** The common words that can point to a day, as in "the day after the meeting". */
const OF_TIME = 'advance after before day days next week when 时候 日期 过去'.split(' ');

/**
 * With the other common words, all that a request about today's weather is made of. Ways to name a day ("on Whitsun",
 * "for the election") are endless, so it is the words that name none that are listed.
 */
const ENGLISH = `
  actually afraid air all anyone anything bad best better boots breezy bring c carry chance chances chilly clear clothes
  clothing cloud clouds cloudy coat comfortable condition cool curious damp degree doing don't down dress drizzle dry
  enough exactly expected f far feel feels find fog foggy forecasts freezing gloves gonna great had has hat heat hey
  high highs hows ideal ideas i've im info information isn't its jacket just kind kindly latest let's likely live
  living looking looks lot low lows many max maximum maybe mild min minimum moment muggy nice only outdoors outing
  outlook over overcast pack place planning plans play playing pleasant pls plz possible pouring precipitation probability put quick
  quickly quite raincoat rainfall really recommend recommendation recommendations recommended right safe say scarf
  shall shining shorts showers situation skies sky snowy so sort status staying still stop stopped storm storms stormy
  suggest suggestion suggestions suit suitable sun sunglasses sunscreen sunshine sweater taking temp temperatures temps they
  think thinking thunder thunderstorm thunderstorms thx tips too tour u umbrellas update ur very visiting wanna wear wearing we'd
  we'll we're weather's wet wether whether wind wonder wondering worth your
  child children dad daughter dog family friend friends husband kid kids mom mum parents partner son wife
  area center centre district downtown
  australia california china england france germany japan korea russia taiwan thailand uk usa`;
const CHINESE = `
  天氣 怎麼樣 查詢 您好 您 我们 咱们 一起 查查 问问 说说 讲讲 说 报 搜 做 算 了解 咨询 此刻 当前 实时 最新 现 正在 这 哪 啥 咋 怎么
  是否 是不是 好不好 行不行 没 还 再 也 就 都 很 太 挺 比较 特别 大概 应该 该 得 用 不用 只 先 点 些 个 张 啦 哈 嘛 么 哦 呗 下
  晴 阴 阴天 雨天 多云 雨 雪 风 刮风 风力 雾 雾霾 雷 暴 大 小 高 低 最高 最低 多 度 摄氏 体感 凉 凉快 暖和 闷 潮湿 干燥 降温
  降水 降雨 概率 太阳 晒 防晒 紫外线 空气 质量 信息 穿 穿衣 衣服 外套 羽绒服 短袖 毛衣 秋裤 厚 加 带 伞 出门 出去 户外 室外
  这儿 市区 城市 地方 合适 适宜 规划 安排 推荐 注意 活动 出游 出行 游玩 行程 1日游 一日游 孩子 家人 朋友 父母
  中国 日本 韩国 泰国 英国 法国 德国 美国 俄罗斯 澳大利亚`;
const PLAIN = new Set(
  [...COMMON_WORDS, ...`${ENGLISH} ${CHINESE}`.trim().split(/\s+/)].filter((word) => !OF_TIME.includes(word)),
);
/** An English word, or a plain Chinese one, which no space sets apart. */
const WORD = new RegExp(`[a-z]+(?:'[a-z]+)?|${anyOf([...PLAIN].filter((word) => !/[a-z]/.test(word)).join(' '))}`, 'g');

/** What names no day in one use, though it might in another. */
const NO_DAY = new RegExp(
  [
    // Hours and temperatures.
    '\\d{1,2}(?::\\d\\d ?(?:[ap]m\\b)?| ?(?:[ap]m|o.clock)\\b)|[\\d一二两三四五六七八九十]{1,3}点半?',
    '(?:\\b(?:above|below|under) |超过|零下)?-?\\d{1,3}(?:\\.\\d)? ?(?=°|度|degree)',
    "(?<=\\b(?:an?|all) (?:[a-z]{1,12} )?)day\\b|\\bmay (?=i\\b|we\\b)|(?<=,)'s\\b|\\bin advance\\b",
    // A part of the city.
    '(?<=,)[\\u4e00-\\u9fff]{2,3}[路街区]|\\b[a-z]+ (?:road|street|district|airport|station)\\b',
    // A calculation that shares the clause.
    '\\b(?:sin|cos|tan) ?\\([^()]{0,40}\\)',
    '(?<![\\d.])\\d[\\d.]*(?: ?[+*^×÷] ?\\d[\\d.]*)+',
  ].join('|'),
  'g',
);

/** Whether every word of the text is a day that was read, one of the `places`, or known to name no day. */
export function isAccountedFor(text: string, places: readonly string[]): boolean {
  const rest = places.reduce(
    (left, name) => left.replaceAll(name.toLowerCase(), ','),
    withoutCities(withoutDays(text)),
  );
  return !/[\p{L}\p{N}]/u.test(rest.replace(NO_DAY, ',').replace(WORD, (word) => (PLAIN.has(word) ? ',' : word)));
}
