import { defineSettings, setting } from 'rookery';
import { z } from 'zod';

export class WeatherSettings extends defineSettings({
  WEATHER_SOURCE: z
    .enum(['sample', 'open-meteo'])
    .default('sample')
    .describe("The weather agent's forecasts: made-up `sample` data, labelled as such, or `open-meteo`."),
  OPEN_METEO_FORECAST_URL: setting.httpUrl
    .default('https://api.open-meteo.com/v1/forecast')
    .describe('The forecast endpoint, when `WEATHER_SOURCE` is `open-meteo`.'),
  OPEN_METEO_GEOCODING_URL: setting.httpUrl
    .default('https://geocoding-api.open-meteo.com/v1/search')
    .describe('The geocoding endpoint, when `WEATHER_SOURCE` is `open-meteo`.'),
}) {}
