import { z } from 'zod';
import type { Condition } from '#samples/forecast';
import type { WeatherSettings } from '../settings.js';
import type { Lookup } from './lookup.js';

const TIMEOUT_MS = 10_000;
const MOST_PLACES = 100;

/** The geocoder leaves out empty fields, `results` included. */
const Places = z.object({
  results: z
    .array(
      z.object({
        name: z.string(),
        latitude: z.number(),
        longitude: z.number(),
        admin1: z.string().optional(),
        admin2: z.string().optional(),
        country_code: z.string().optional(),
        country: z.string().optional(),
      }),
    )
    .default([]),
});
const series = z.array(z.number().nullable()).transform((values) => values.filter((value) => value !== null));
const Weather = z.object({
  daily: z.object({ weather_code: series, temperature_2m_max: series }),
  hourly: z.object({ relative_humidity_2m: series }),
});
const Refused = z.object({ error: z.literal(true), reason: z.string() });

export async function openMeteoForecast(location: string, date: string, endpoints: WeatherSettings): Promise<Lookup> {
  const [name = location, ...regions] = location.split(/ ?[,，] ?/).filter(Boolean);
  // The geocoder cuts its list to `count` before any filter, so the region is matched here.
  const count = regions.length > 0 ? MOST_PLACES : 1;
  const language = /\p{Script=Han}/u.test(name) ? 'zh' : 'en';
  const places = await get(endpoints.OPEN_METEO_GEOCODING_URL, { name, language, count }, Places);
  if ('error' in places) throw new Error(`Open-Meteo refused the search: ${places.reason}`);
  const place = places.results.find(({ admin1, admin2, country, country_code }) =>
    regions.every((region) => [admin1, admin2, country, country_code].some((full) => full && standsFor(region, full))),
  );
  if (!place) return { refusal: 'unknown-place' };

  const query = {
    latitude: place.latitude,
    longitude: place.longitude,
    start_date: date,
    end_date: date,
    timezone: 'auto',
    daily: 'weather_code,temperature_2m_max',
    hourly: 'relative_humidity_2m',
  };
  const weather = await get(endpoints.OPEN_METEO_FORECAST_URL, query, Weather);
  if ('error' in weather) {
    if (weather.reason.includes('out of allowed range')) return { refusal: 'date-out-of-range' };
    throw new Error(`Open-Meteo refused the forecast: ${weather.reason}`);
  }
  const [code] = weather.daily.weather_code;
  const [temperature] = weather.daily.temperature_2m_max;
  const hours = weather.hourly.relative_humidity_2m;
  // At the edges of its range, the service answers with nulls.
  if (code === undefined || temperature === undefined || hours.length === 0) return { refusal: 'date-out-of-range' };
  return {
    forecast: {
      location: place.name,
      region: [place.admin1, place.country].filter((part) => part && part !== place.name).join(', ') || undefined,
      date,
      condition: conditionOf(code),
      temperature,
      humidity: Math.round(hours.reduce((sum, value) => sum + value) / hours.length),
      source: 'open-meteo',
    },
  };
}

/** The same name, or two or three of its letters in order from the first: TX, UK, USA. */
function standsFor(written: string, name: string): boolean {
  if (written.localeCompare(name, 'en', { sensitivity: 'base' }) === 0) return true;
  return /^[a-z]{2,3}$/i.test(written) && new RegExp(`^${written.split('').join('.*')}`, 'i').test(name);
}

/** From a WMO code: 0 and 1 are clear, up to 48 is cloud or fog, 71 to 77, 85 and 86 are snow, and the rest is rain. */
function conditionOf(code: number): Condition {
  if (code <= 48) return code <= 1 ? 'sunny' : 'cloudy';
  return (code >= 71 && code <= 77) || code === 85 || code === 86 ? 'snowy' : 'rainy';
}

async function get<Answer>(endpoint: string, query: Record<string, string | number>, schema: z.ZodType<Answer>) {
  const url = new URL(endpoint);
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
  // The URL may hold an API key, so no error repeats it.
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(() => {
    throw new Error('Open-Meteo could not be reached');
  });
  const answer = z.union([Refused, schema]).safeParse(await response.json().catch(() => undefined));
  if (!answer.success) throw new Error(`Open-Meteo gave no usable answer (HTTP ${response.status})`);
  return answer.data;
}
