import { IndexTasks1798848000041 } from './index-tasks.migration.js';

export const entities = [];
export const migrations = [IndexTasks1798848000041];
