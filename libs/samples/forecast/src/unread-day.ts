import { speaksOfTime, withoutDays } from '#samples/dates';
import { anyOf, COURTESY } from '#samples/dialogue';
import { withoutCities, withoutCommonWords, withoutRegions } from '#samples/places';
import { PLAIN_WORDS } from './plain-words.js';

/** What names no day in one use, though it might in another. */
const NO_DAY = new RegExp(
  [
    COURTESY,
    // Hours, temperatures and counts.
    '\\d{1,2}(?::\\d\\d ?(?:[ap]m\\b)?| ?(?:[ap]m|o.clock)\\b)|[\\d一二两三四五六七八九十]{1,3}点半?',
    '(?:\\b(?:above|below|under) |超过|零下)?-?\\d{1,3}(?:\\.\\d)? ?(?=°|度|degree)',
    '\\d{1,2} ?(?:(?:people|adults|kids|children|km|k|miles)\\b|个?人|岁|公里)|\\bpm ?2\\.5',
    "(?<=\\b(?:an?|all) (?:[a-z]{1,12} )?)day\\b|\\b(?:during|for|in) the day\\b(?! (?:of|after|before))|(?<=,)'s\\b",
    '\\b(?:before|when) (?:(?:i|we) )?(?:go|head|step)(?:ing)? out(?:side)?\\b|出门[前时]|[1一]日游',
    '[目当]前|[实同暂及随此]时|[然午]后|前[往门海]|后海|日[本出落照常]|夜[景市里间]|时间|周[边围]',
    // A calculation that shares the clause.
    '\\b(?:sin|cos|tan) ?\\([^()]{0,40}\\)',
    '(?<![\\d.])\\d[\\d.]*(?: ?[+*^×÷] ?\\d[\\d.]*)+',
  ].join('|'),
  'g',
);

/** What points to a day whatever stands beside it: "the day after the meeting", 高考那天, 比赛期间, 考试前. */
const POINTS_TO_DAY = new RegExp(
  `\\b(?:${anyOf('after before during until till when next following day days weekday weekdays workday week weeks month months year season')})\\b|` +
    '\\d|[那当这哪某改隔每一两几]天|[日时前后夜旬]|期间|月[份初中底末]|过去|未来|将来',
);

/**
 * The first two words of what follows a word that may bring in a date, or follows a bare "Wuhan weather". What opens
 * with "a" is no one day, and "for rowing" is a purpose.
 */
const ENDS_PHRASE = anyOf(
  'a an on at in by for over around this to of with and or but so if as because is are be do will would should can i we it',
);
const WORD = `(?!(?:${ENDS_PHRASE})\\b)\\p{L}[\\p{L}'-]*`;
const WHERE_A_DATE_STANDS = new RegExp(
  `(?:\\b(?:on|at|in|by|over|around|through|this|last|for(?! [a-z]+ing\\b))|, ?(?:weather|forecast)) ` +
    `(?:(?:the|my|our|your|his|her|their|that) )?(${WORD}(?: ${WORD})?)`,
  'gu',
);

/** In Chinese a date stands between the place and what is asked of it: the 庙会 of 北京庙会天气. */
const AFTER_THE_PLACE = /,(\p{sc=Han}{2,12}?)的?(?=天气|气温|温度|会不会|会下[雨雪]|冷不冷|热不热)/gu;
/** The last character of a name for a part of a city, which may stand there too: 西湖, 浦东, 天安门. */
const PART_OF_A_CITY = /[东西南北区县镇村郊城湖山江河海湾港岛滩路街桥门园宫寺塔场站馆店学]$/u;

function hasUnreadModifier(text: string): boolean {
  return [...text.matchAll(AFTER_THE_PLACE)].some(([, words]) => {
    const unread = withoutCommonWords(words!);
    return unread !== '' && !PART_OF_A_CITY.test(unread);
  });
}

/**
 * Whether normalized text seems to name a day in words that `readDay` does not know. Ways to do so are endless ("on
 * Whitsun", "for the election"), so an unknown word is judged by where it stands. `places` are the names already read.
 */
export function mayNameDay(text: string, places: readonly string[]): boolean {
  const placeless = places.reduce(
    (left, name) => left.replaceAll(name.toLowerCase(), ','),
    withoutCities(withoutDays(text)),
  );
  const rest = withoutRegions(placeless.replace(NO_DAY, ','));
  const words = [...rest.matchAll(WHERE_A_DATE_STANDS)].flatMap(([, phrase]) => phrase!.split(' '));
  return (
    speaksOfTime(rest) ||
    POINTS_TO_DAY.test(rest) ||
    hasUnreadModifier(rest) ||
    words.some((word) => !PLAIN_WORDS.has(word))
  );
}
