import type { Language } from 'rookery';
import { z } from 'zod';
import { describeDay } from '#samples/dates';
import { placeName } from '#samples/places';

export const Forecast = z.object({
  location: z.string(),
  region: z.string().optional().describe('Which of the places of that name it is'),
  date: z.iso.date(),
  condition: z.enum(['sunny', 'cloudy', 'rainy', 'snowy']),
  temperature: z.number().describe("The day's high, in °C"),
  humidity: z.number().describe("The day's mean relative humidity, in percent"),
  source: z.string().describe('`sample` is made-up data'),
});
export type Forecast = z.infer<typeof Forecast>;
export type Condition = Forecast['condition'];

const IN_CHINESE: Record<Condition, string> = { sunny: '晴', cloudy: '多云', rainy: '有雨', snowy: '有雪' };
const SOURCES: Record<string, Record<Language, string>> = {
  sample: { en: 'Sample data, not a real forecast.', zh: '示例数据，并非真实预报。' },
  'open-meteo': { en: 'Weather data by Open-Meteo.com.', zh: '天气数据来自 Open-Meteo.com。' },
};

/** It always says where the forecast is from. */
export function describeForecast(forecast: Forecast, language: Language): string {
  const { location, region, date, condition, temperature, humidity, source } = forecast;
  const place = placeName(location, language) + (region ? ` (${region})` : '');
  const day = describeDay(date, language);
  const credit = SOURCES[source]?.[language] ?? `(${source})`;
  return {
    en: `${place}, ${day}: ${condition}, up to ${temperature}°C, humidity ${humidity}%. ${credit}`,
    zh: `${place} ${day}：${IN_CHINESE[condition]}，最高 ${temperature}°C，湿度 ${humidity}%。${credit}`,
  }[language];
}
