import { z } from 'zod';
import { taskState } from '#api';
import { blankless, moment, paging, searchText } from '../api/page.js';
import { searchFields } from '../runs/history.schemas.js';
import { retrySchema } from '../runs/requests.schemas.js';

const name = blankless(searchText);

export const taskId = z.guid('A task id is a whole UUID').meta({
  description: "A task's `id`, as `GET /api/v1/tasks` lists it.",
  example: '01900000-0000-7000-8000-000000000000',
});

export const tasksQuery = z.strictObject({
  ...searchFields,
  agent: name,
  skill: name,
  state: blankless(taskState),
  owner: name.describe("The user's subject."),
  tenant: name.describe('For operators, who otherwise see every tenant.'),
  contextId: name,
  traceId: name,
  since: blankless(moment).describe('Created then or later.'),
  ...paging(z.guid('expected the `nextCursor` of a page')),
});

export type TasksQuery = z.infer<typeof tasksQuery>;

export const taskRetrySchema = z.strictObject({ force: retrySchema.shape.force }).meta({ example: { force: false } });
