import { z } from 'zod';
import { count, httpUrl } from './values.js';

const timeZone = z.string().refine((name) => {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone: name }));
  } catch {
    return false;
  }
}, 'expected an IANA time zone, such as Europe/Paris');

export const teams = {
  TIME_ZONE: timeZone
    .default('UTC')
    .describe('Where "today" and "tomorrow" are read. An app may declare its own default.'),
  WEATHER_SOURCE: z
    .enum(['sample', 'open-meteo'])
    .default('sample')
    .describe("The weather agent's forecasts: made-up `sample` data, labelled as such, or `open-meteo`."),
  OPEN_METEO_FORECAST_URL: httpUrl
    .default('https://api.open-meteo.com/v1/forecast')
    .describe('The forecast endpoint, when `WEATHER_SOURCE` is `open-meteo`.'),
  OPEN_METEO_GEOCODING_URL: httpUrl
    .default('https://geocoding-api.open-meteo.com/v1/search')
    .describe('The geocoding endpoint, when `WEATHER_SOURCE` is `open-meteo`.'),
  CONTRACTOR_MIN_DAYS: count.default(7).describe('The shortest deadline that the contractor agent accepts.'),
};
