import { defineApp } from 'rookery';
import { weatherServer } from './weather-server.js';
import { WeatherAgent } from './weather.agent.js';

export default defineApp({ name: 'weather', agents: [WeatherAgent], providers: [weatherServer] }).serveIfMain(
  import.meta.url,
);
