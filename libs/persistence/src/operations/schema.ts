import { CreateRunIndex1798934400900 } from './create-run-index.migration.js';
import { CreateTaskOverview1798848000042 } from './create-task-overview.migration.js';
import { HideFailureText1798934400200 } from './hide-failure-text.migration.js';
import { IndexTasks1798848000041 } from './index-tasks.migration.js';

export const entities = [];
export const migrations = [
  IndexTasks1798848000041,
  CreateTaskOverview1798848000042,
  HideFailureText1798934400200,
  CreateRunIndex1798934400900,
];
