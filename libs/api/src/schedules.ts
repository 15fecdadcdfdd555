import { z } from 'zod';

const time = z.iso.datetime();

export const scheduleDefinitionSchema = z.strictObject({
  cron: z.string().trim().min(1).max(200).describe('Five fields, or six with the seconds first.'),
  timeZone: z.string().max(100).optional().describe('An IANA name. The default is `TIME_ZONE`.'),
  skill: z.string().min(1).max(256).describe('`skill`, `agent/skill` or a workflow.'),
  input: z.unknown().optional().describe('A string is sent as text, and anything else as data.'),
  overlap: z
    .enum(['skip', 'allow', 'queue', 'cancel'])
    .default('skip')
    .describe(
      'While the last run has not ended: skip this one, start it too, start it afterwards, or cancel the last.',
    ),
  missed: z
    .enum(['latest', 'skip', 'all'])
    .default('latest')
    .describe('For times that passed while no orchestrator ran: start one run, none, or each.'),
  paused: z.boolean().default(false),
});

const firingSchema = z.object({
  scheduledAt: time,
  outcome: z.enum(['started', 'overlapped', 'missed', 'refused']),
  taskId: z.string().optional().describe('The run.'),
  state: z.string().optional().describe("The run's state, while it is stored."),
  reason: z.string().optional().describe('Why it was refused, or until when times were missed.'),
});

export const scheduleSchema = z
  .object({
    name: z.string(),
    ...scheduleDefinitionSchema.shape,
    timeZone: z.string(),
    owner: z.string().describe('The subject whom it runs as.'),
    nextAt: time.optional().describe('Unset while it is paused.'),
    updatedAt: time,
    history: z.array(firingSchema).optional().describe('The latest 100 times, newest first. A list leaves it out.'),
  })
  .meta({ id: 'Schedule' });

export type ScheduleDefinition = z.output<typeof scheduleDefinitionSchema>;
export type ScheduleRequest = z.input<typeof scheduleDefinitionSchema>;
export type Firing = z.output<typeof firingSchema>;
export type Schedule = z.output<typeof scheduleSchema>;
