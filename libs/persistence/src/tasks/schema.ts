import { TaskEntity } from '../commit/task.entity.js';
import { CreateCommitWrites1798848000004 } from './commit-writes.migration.js';
import { CreateTasks1798848000000 } from './create-tasks.migration.js';
import { CreateWaits1798934400010 } from './create-waits.migration.js';
import { InheritEntries1798934400001 } from './inherit-entries.migration.js';
import { LinkTasks1798934400000 } from './link-tasks.migration.js';

export const entities = [TaskEntity];
export const migrations = [
  CreateTasks1798848000000,
  CreateCommitWrites1798848000004,
  LinkTasks1798934400000,
  InheritEntries1798934400001,
  CreateWaits1798934400010,
];
