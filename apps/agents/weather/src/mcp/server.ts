import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import type { WeatherSettings } from '../settings.js';
import { openMeteoForecast } from './open-meteo.js';
import { sampleForecast } from './sample.js';

/** The agent validated these, and passed them on. */
const settings = process.env as unknown as WeatherSettings;

serveStdio(() => {
  const server = new McpServer({ name: 'rookery-weather', version: '1.0.0' });
  server.registerTool(
    'get_forecast',
    {
      description: "A city's weather on one day, or the reason why there is no forecast",
      inputSchema: z.object({ location: z.string().min(1).max(100), date: z.iso.date() }),
      annotations: { readOnlyHint: true },
    },
    async ({ location, date }) => {
      const lookup =
        settings.WEATHER_SOURCE === 'sample'
          ? sampleForecast(location, date)
          : await openMeteoForecast(location, date, settings);
      return { content: [{ type: 'text', text: JSON.stringify(lookup) }], structuredContent: lookup };
    },
  );
  return server;
});
