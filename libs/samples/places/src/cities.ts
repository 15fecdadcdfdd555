import type { Language } from 'rookery';
import { normalize } from '#samples/numbers';

export interface City {
  en: string;
  zh: string;
  /** Lower case, in both languages. */
  names: string[];
  /** What it lies in, in lower case. */
  regions: string[];
}

/** English name, Chinese name and other spellings, and then what it lies in. Any other place is read by `findPlaces`. */
export const CITIES: City[] = Object.entries({
  'china/prc': `
    Beijing/北京/peking; Shanghai/上海; Guangzhou/广州/廣州, guangdong; Shenzhen/深圳, guangdong;
    Chengdu/成都, sichuan; Hangzhou/杭州, zhejiang; Nanjing/南京/nanking, jiangsu; Wuhan/武汉/武漢, hubei;
    Xi'an/西安/xian, shaanxi; Chongqing/重庆/重慶; Tianjin/天津; Harbin/哈尔滨/哈爾濱, heilongjiang;
    Suzhou/苏州, jiangsu; Changsha/长沙, hunan; Zhengzhou/郑州, henan; Qingdao/青岛, shandong; Xiamen/厦门, fujian;
    Kunming/昆明, yunnan; Dalian/大连, liaoning; Shenyang/沈阳, liaoning; Jinan/济南, shandong; Hefei/合肥, anhui;
    Fuzhou/福州, fujian; Guilin/桂林, guangxi; Sanya/三亚, hainan; Lhasa/拉萨, tibet; Urumqi/乌鲁木齐, xinjiang;
    Hohhot/呼和浩特, inner mongolia; Hong Kong/香港/hongkong; Macau/澳门/macao`,
  '': `
    Taipei/台北, taiwan; Tokyo/东京, japan; Seoul/首尔, korea/south korea; Singapore/新加坡; Bangkok/曼谷, thailand;
    Sydney/悉尼; London/伦敦; Paris/巴黎; Berlin/柏林; Moscow/莫斯科; New York/纽约/nyc, ny/usa;
    Los Angeles/洛杉矶, california/ca/usa; San Francisco/旧金山, california/ca/usa`,
}).flatMap(([country, cities]) =>
  cities.split(';').map((entry) => {
    const [names = [], regions = []] = entry.split(',').map((part) => part.trim().split('/'));
    return {
      en: names[0]!,
      zh: names[1]!,
      names: names.map((name) => name.toLowerCase()),
      regions: [...regions, ...country.split('/')],
    };
  }),
);

/** Also by its station or its full name: 北京南站, 上海市, "Wuhan City". */
export function cityNamed(name: string): City | undefined {
  const plain = normalize(name).replace(
    /(?:市|[东西南北]?站|[东西南北]|虹桥站?| city|,? china| (?:east|west|south|north|hongqiao))$/,
    '',
  );
  return CITIES.find(({ names }) => names.includes(plain));
}

export const placeName = (name: string, language: Language): string => cityNamed(name)?.[language] ?? name;
