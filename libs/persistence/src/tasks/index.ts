export { CommitInDoubt } from '../commit/group-commit.js';
export { type Claimed, type ClaimFilter, type DueTasks, type LeasedTask, LeaseRepository } from './lease.repository.js';
export { LogRepository, type StoredEntry } from './log.repository.js';
export { RetentionRepository } from './retention.repository.js';
export type { StoredTask, TaskRow, Visibility } from '../commit/task-row.js';
export { TaskEntity } from '../commit/task.entity.js';
export { type TaskCursor, type TaskFilter, TaskRepository } from './task.repository.js';
export type { Append, AuditRow, Lease, NewEntry, NewPushConfig, Opening, TaskWrite } from '../commit/writes.js';
