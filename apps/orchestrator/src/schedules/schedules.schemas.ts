import { z } from 'zod';
import { scheduleDefinitionSchema } from '#api';
import { bundle } from '#local';
import { paging } from '../api/page.js';

export const scheduleName = z
  .string()
  .regex(/^[a-z0-9][\w.-]{0,63}$/i, 'expected up to 64 letters, digits, "_", "." and "-"')
  .meta({ description: "A schedule's name, which is unique in its tenant.", example: 'nightly' });

export const schedulesQuery = z.strictObject(paging(scheduleName));

export const newScheduleSchema = scheduleDefinitionSchema.meta({
  example: {
    cron: '0 3 * * *',
    timeZone: 'Europe/Paris',
    skill: 'orchestrate',
    input: bundle.examples.request,
    paused: true,
  },
});

export const pauseSchema = z.strictObject({ paused: z.boolean() }).meta({ example: { paused: true } });

export type SchedulesQuery = z.output<typeof schedulesQuery>;
