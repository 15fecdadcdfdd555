import { createHash } from 'node:crypto';
import type { Condition } from '#samples/forecast';
import type { Lookup } from './lookup.js';

/** Rough daily highs in January and July, and the share of wet days: enough for made-up weather to look plausible. */
const CLIMATES = new Map<string, [january: number, july: number, wet: number]>([
  ['Beijing', [2, 31, 0.2]],
  ['Shanghai', [8, 32, 0.35]],
  ['Guangzhou', [19, 33, 0.4]],
  ['Shenzhen', [20, 32, 0.35]],
  ['Chengdu', [9, 30, 0.4]],
  ['Hangzhou', [8, 34, 0.4]],
  ['Nanjing', [7, 32, 0.3]],
  ['Wuhan', [8, 33, 0.35]],
  ["Xi'an", [5, 32, 0.25]],
  ['Chongqing', [10, 34, 0.4]],
  ['Tianjin', [2, 31, 0.2]],
  ['Harbin', [-12, 28, 0.3]],
]);

/** Made up, and always the same for one city and day. */
export function sampleForecast(name: string, date: string): Lookup {
  const [location, climate] = [...CLIMATES].find(([city]) => city.toLowerCase() === name.toLowerCase()) ?? [];
  if (!location || !climate) return { refusal: 'unknown-place', covered: [...CLIMATES.keys()] };
  const [january, july, wet] = climate;
  const dice = createHash('sha256')
    .update(location + date)
    .digest();
  const [warmth = 0, sky = 0, damp = 0] = Array.from(dice, (byte) => byte / 256);

  const summer = (1 - Math.cos(((Number(date.slice(5, 7)) - 1) * Math.PI) / 6)) / 2;
  const temperature = Math.round(january + (july - january) * summer + 6 * warmth - 3) + 0;
  let condition: Condition = sky < (1 + wet) / 2 ? 'cloudy' : 'sunny';
  if (sky < wet) condition = temperature <= 2 ? 'snowy' : 'rainy';
  const humidity = Math.round(80 - 45 * sky + 15 * damp);
  return { forecast: { location, date, condition, temperature, humidity, source: 'sample' } };
}
