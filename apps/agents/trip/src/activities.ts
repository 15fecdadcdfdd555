import type { Language } from 'rookery';
import type { Condition, Forecast } from '#samples/forecast';

type Setting = 'outdoors' | 'indoors' | 'snow';

/** The activities that are recognized without a model. Any other gets advice for both indoors and outdoors. */
const ACTIVITIES: [Setting, RegExp][] = [
  ['indoors', /\bindoors?\b(?: [a-z]+ing\b)?|室内(?:游泳|滑[雪冰]|攀岩|打球|跑步|活动)?/],
  ['snow', /\b(?:ski(?:ing)?|snowboard(?:ing)?|sledding)\b|滑雪|看雪|赏雪/],
  [
    'indoors',
    /\b(?:museums?|gallery|shopping|cinema|theat(?:re|er)|concert|conference|meeting|exhibition|aquarium)\b|博物馆|美术馆|购物|看电影|看展览?|开会|音乐会/,
  ],
  [
    'outdoors',
    /\b(?:hik(?:e|ing)|picnic(?:king)?|camp(?:ing)?|cycl(?:e|ing)|bik(?:e ride|e|ing)|run(?:ning)?|jog(?:ging)?|walk(?:ing)?|climb(?:ing)?|sightseeing|swim(?:ming)?|fishing|boating|sailing|kayaking|barbecue|bbq|golf|tennis|football|photography|beach|zoo)\b|爬山|登山|徒步|远足|野餐|露营|骑行|骑车|跑步|散步|观光|游泳|钓鱼|划船|烧烤|踢球|打球|拍照|摄影|逛街|逛公园|放风筝|爬长城|郊游|春游/,
  ],
];

export function findActivity(text: string): string | undefined {
  return ACTIVITIES.map(([, pattern]) => pattern.exec(text)?.[0]).find(Boolean);
}

export function withoutActivities(text: string): string {
  return ACTIVITIES.reduce((rest, [, pattern]) => rest.replace(new RegExp(pattern, 'g'), ','), text);
}

const OUTDOORS: Record<Condition, Record<Language, string>> = {
  sunny: { en: 'A good day for it. Take sunscreen and water.', zh: '天气晴好，很适合。注意防晒，带足饮用水。' },
  cloudy: {
    en: 'A fine day for it, with no strong sun. Take a light jacket.',
    zh: '多云不晒，比较适合。建议带一件外套。',
  },
  rainy: {
    en: 'Rain is expected, so pick another day or something indoors. If you go, take waterproofs and shoes that grip.',
    zh: '有雨，不太适合，建议改期或改为室内活动。如果出行，请带好雨具、穿防滑鞋。',
  },
  snowy: {
    en: 'Snow is expected, so it is better put off. If you go, dress warmly and watch for ice.',
    zh: '有雪，不太适合，建议改期。如果出行，请注意保暖和路面结冰。',
  },
};
const ADVICE = {
  indoorsDry: { en: 'It is indoors, and the way there should be dry.', zh: '室内活动不受天气影响，路上也没有雨雪。' },
  indoorsWet: {
    en: 'A good day to be indoors. Take an umbrella and allow extra time to get there.',
    zh: '正适合室内活动。请带伞，并多留些路上的时间。',
  },
  snow: {
    en: 'It should be cold enough. Dress warmly and wear goggles.',
    zh: '气温够低，比较适合。注意保暖，戴好护目镜。',
  },
  noSnow: {
    en: 'It is too mild for good snow, so look for an indoor slope.',
    zh: '气温偏高，雪况不佳，建议选择室内雪场。',
  },
  heat: {
    en: 'It will be very hot: go early or late, rest in the shade and drink plenty.',
    zh: '天气炎热，建议避开中午，注意防暑补水。',
  },
  cold: {
    en: 'It will be dry but cold: wear warm layers and keep it short.',
    zh: '没有雨雪，但天气寒冷，请注意保暖，不要在户外停留太久。',
  },
};

export function adviseOn(activity: string, forecast: Forecast, language: Language): string {
  const setting = ACTIVITIES.find(([, pattern]) => pattern.test(activity.toLowerCase()))?.[0];
  if (setting) return adviceFor(setting, forecast, language);
  const outdoors = adviceFor('outdoors', forecast, language);
  return {
    en: `I do not know this activity. If it is indoors, the weather matters only on the way there. If it is outdoors: ${outdoors}`,
    zh: `我不了解这项活动。如果在室内，天气只影响往返的路上。如果在户外：${outdoors}`,
  }[language];
}

function adviceFor(setting: Setting, { condition, temperature }: Forecast, language: Language): string {
  const wet = condition === 'rainy' || condition === 'snowy';
  if (setting === 'indoors') return ADVICE[wet ? 'indoorsWet' : 'indoorsDry'][language];
  if (setting === 'snow') return ADVICE[temperature <= 2 ? 'snow' : 'noSnow'][language];
  if (!wet && (temperature >= 33 || temperature <= 5)) return ADVICE[temperature >= 33 ? 'heat' : 'cold'][language];
  return OUTDOORS[condition][language];
}
