import type { Language } from 'rookery';
import { normalize } from '#samples/numbers';

export interface City {
  en: string;
  zh: string;
  /** Lower case, in both languages. */
  names: string[];
  /** Whether other places have its name, as Paris, Texas has. */
  hasNamesakes: boolean;
}

/** English name, Chinese name, other spellings, and * if it has namesakes. Any other place is read by `findPlaces`. */
export const CITIES: City[] = `
  Beijing/北京/peking; Shanghai/上海; Guangzhou/广州/廣州; Shenzhen/深圳; Chengdu/成都; Hangzhou/杭州;
  Nanjing/南京/nanking; Wuhan/武汉/武漢; Xi'an/西安/xian; Chongqing/重庆/重慶; Tianjin/天津; Harbin/哈尔滨/哈爾濱;
  Suzhou/苏州; Changsha/长沙; Zhengzhou/郑州; Qingdao/青岛; Xiamen/厦门; Kunming/昆明; Dalian/大连; Shenyang/沈阳;
  Jinan/济南; Hefei/合肥; Fuzhou/福州; Guilin/桂林; Sanya/三亚; Lhasa/拉萨; Urumqi/乌鲁木齐; Hohhot/呼和浩特;
  Hong Kong/香港/hongkong; Macau/澳门/macao; Taipei/台北; Tokyo/东京; Seoul/首尔; Singapore/新加坡; Bangkok/曼谷;
  Sydney/悉尼*; London/伦敦*; Paris/巴黎*; Berlin/柏林*; Moscow/莫斯科*; New York/纽约/nyc; Los Angeles/洛杉矶;
  San Francisco/旧金山`
  .split(';')
  .map((entry) => {
    const names = entry.replace('*', '').trim().split('/');
    return {
      en: names[0]!,
      zh: names[1]!,
      names: names.map((name) => name.toLowerCase()),
      hasNamesakes: entry.endsWith('*'),
    };
  });

/** Also by its station or its full name: 北京南站, 上海市, "Wuhan City". */
export function cityNamed(name: string): City | undefined {
  const plain = normalize(name).replace(
    /(?:市|[东西南北]?站|[东西南北]|虹桥站?| city|,? china| (?:east|west|south|north|hongqiao))$/,
    '',
  );
  return CITIES.find(({ names }) => names.includes(plain));
}

export const placeName = (name: string, language: Language): string => cityNamed(name)?.[language] ?? name;
