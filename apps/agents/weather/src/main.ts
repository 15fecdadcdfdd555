import { defineApp } from 'rookery';
import { CITIES_TIME_ZONE } from '#samples/places';
import { WeatherSettings } from './settings.js';
import { weatherServer } from './weather-server.js';
import { WeatherAgent } from './weather.agent.js';

export default defineApp({
  agents: [WeatherAgent],
  settings: WeatherSettings,
  defaults: { TIME_ZONE: CITIES_TIME_ZONE },
  providers: [weatherServer],
}).serveIfMain(import.meta.url);
