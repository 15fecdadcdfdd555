import { TaskEntity } from '../commit/task.entity.js';
import { CreateCommitWrites1798848000004 } from './commit-writes.migration.js';
import { CreatePermits1798934400301 } from './create-permits.migration.js';
import { CreatePresences1798935000100 } from './create-presences.migration.js';
import { CreateTasks1798848000000 } from './create-tasks.migration.js';
import { CreateWaits1798934400010 } from './create-waits.migration.js';
import { InheritEntries1798934400001 } from './inherit-entries.migration.js';
import { LinkTasks1798934400000 } from './link-tasks.migration.js';
import { ShareQueue1798934400300 } from './share-queue.migration.js';

export const entities = [TaskEntity];
export const migrations = [
  CreateTasks1798848000000,
  CreateCommitWrites1798848000004,
  LinkTasks1798934400000,
  InheritEntries1798934400001,
  CreateWaits1798934400010,
  ShareQueue1798934400300,
  CreatePermits1798934400301,
  CreatePresences1798935000100,
];
