import { anyOf } from '#samples/dialogue';

/** What a listed city lies in, and the best-known parts of one. */
const NAMES = anyOf(`
  anhui fujian gansu guangdong guangxi guizhou hainan hebei heilongjiang henan hubei hunan jiangsu jiangxi jilin liaoning
  ningxia qinghai shaanxi shandong shanxi sichuan tibet xinjiang yunnan zhejiang
  australia california china england france germany japan korea russia taiwan thailand uk usa
  bund chaoyang futian haidian hankou jiangbei kowloon manhattan nanshan pudong puxi tianhe wuchang xuhui`);

/** The last word of a name that can only be a place's: "West Lake", "the Forbidden City". */
const KINDS = anyOf(`
  airport area bay beach bridge campus city county district garden gardens hill hills hotel island lake mountain
  mountains museum palace park province region river road square station street temple tower university valley wall zoo`);
const NOT_IN_A_NAME = anyOf('the a an in on at by for to of near around during over and or is this next');

const REGION = new RegExp(
  `\\b(?:(?:(?!(?:${NOT_IN_A_NAME}) )[a-z']+ ){0,2}(?:${KINDS})|(?:mount|mt|lake) [a-z]+|${NAMES})\\b`,
  'g',
);

export const isRegion = (name: string): boolean => withoutRegions(name.toLowerCase()) === ',';

/** The normalized text with a comma in place of each province, district and landmark that it names in English. */
export const withoutRegions = (text: string): string => text.replace(REGION, ',');
