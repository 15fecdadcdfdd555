import { COMMIT_WRITES } from './commit-writes.sql.js';
import { LOCKED_TASKS } from './locked-rows.js';
import { ACQUIRE_PERMIT, GRANT_PERMITS } from './permits.sql.js';
import { LOCK_QUEUED, SURVEY_QUEUE } from './queue.sql.js';
import { FIND_TASKS, LIST_TASKS, READ_LOGS } from './reads.sql.js';

export const TASK_FUNCTIONS = [
  COMMIT_WRITES,
  LOCKED_TASKS,
  SURVEY_QUEUE,
  LOCK_QUEUED,
  GRANT_PERMITS,
  ACQUIRE_PERMIT,
  FIND_TASKS,
  READ_LOGS,
  LIST_TASKS,
];
