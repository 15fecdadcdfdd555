import { z } from 'zod';

export const telemetry = {
  LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info').describe('The least level logged.'),
};
