import { fileURLToPath } from 'node:url';
import type { Provider } from '@nestjs/common';
import { McpConnection } from 'rookery/model';
import { WeatherSettings } from './settings.js';

/** The MCP server in `mcp/`, as a child process. It starts with the first forecast, and ends with the app. */
export const weatherServer: Provider = {
  provide: McpConnection,
  inject: [WeatherSettings],
  useFactory: (env: Record<keyof WeatherSettings, string>) =>
    new McpConnection('weather', {
      command: process.execPath,
      // By the package's name, so that it is the compiled file even when this one runs from source.
      args: [
        fileURLToPath(
          new URL('dist/apps/agents/weather/src/mcp/server.js', import.meta.resolve('rookery/package.json')),
        ),
      ],
      env,
    }),
};
