import { anyOf } from '#samples/dialogue';
import type { City } from './cities.js';

/** What a listed city may lie in. */
const NAMES = anyOf(`
  anhui fujian gansu guangdong guangxi guizhou hainan hebei heilongjiang henan hubei hunan jiangsu jiangxi jilin liaoning
  ningxia qinghai shaanxi shandong shanxi sichuan tibet xinjiang yunnan zhejiang
  australia california china england france germany japan korea russia taiwan thailand uk usa`);

/** The best-known parts of listed cities. */
const DISTRICTS = anyOf(
  'bund chaoyang futian haidian hankou jiangbei kowloon manhattan nanshan pudong puxi tianhe wuchang xuhui',
);

/** The last word of a name that can only be a place's: "West Lake", "the Forbidden City". */
const KINDS = anyOf(`
  airport area bay beach bridge campus city county district garden gardens hill hills hotel island lake mountain
  mountains museum palace park province region river road square station street temple tower university valley wall zoo`);
const NOT_IN_A_NAME = anyOf('the a an in on at by for to of near around during over and or is this next');

const REGION = new RegExp(
  `\\b(?:(?:(?!(?:${NOT_IN_A_NAME}) )[a-z']+ ){0,2}(?:${KINDS})|(?:mount|mt|lake) [a-z]+|${NAMES}|${DISTRICTS})\\b`,
  'g',
);

export const isRegion = (name: string): boolean => withoutRegions(name.toLowerCase()) === ',';

/** Whether `region`, as in "Hangzhou, Zhejiang" or "Hangzhou, West Lake", is around the city or a part of it. */
export function belongsTo({ names, regions }: City, region: string): boolean {
  const name = region.toLowerCase().replace(/ province$/, '');
  return [...names, ...regions].includes(name) || (isRegion(name) && !NAMES.split('|').includes(name));
}

/** The normalized text with a comma in place of each province, district and landmark that it names in English. */
export const withoutRegions = (text: string): string => text.replace(REGION, ',');
