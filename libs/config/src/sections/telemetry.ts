import { z } from 'zod';
import { flag, httpUrl } from './values.js';

/** The SDK reads every standard `OTEL_*` setting for itself. These are the ones that Rookery reads or checks too. */
export const telemetry = {
  LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info').describe('The least level logged.'),
  LOG_FORMAT: z.enum(['json', 'text']).optional().describe('Unset, text in a terminal and JSON anywhere else.'),
  OTEL_EXPORTER_OTLP_ENDPOINT: httpUrl
    .optional()
    .describe('Turns tracing on, and says where spans go. The other standard `OTEL_*` settings apply too.'),
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: httpUrl.optional().describe('The same, as a whole URL with its path.'),
  OTEL_TRACES_EXPORTER: z.string().optional().describe('`none` turns tracing off, and any other exporter turns it on.'),
  OTEL_TRACES_SAMPLER_ARG: z.coerce
    .number<string>('expected a share from 0 to 1, such as 0.1')
    .min(0)
    .max(1)
    .optional()
    .describe('The share of requests traced, with `OTEL_TRACES_SAMPLER=parentbased_traceidratio`.'),
  OTEL_SERVICE_NAME: z.string().optional().describe("The service's name in traces. Unset, the app's."),
  OTEL_SDK_DISABLED: flag.default(false).describe('Turns tracing off, whatever else is set.'),
};
