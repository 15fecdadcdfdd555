export { CommitInDoubt } from './group-commit.js';
export { type Claimed, type ClaimFilter, type DueTasks, type LeasedTask, LeaseRepository } from './lease.repository.js';
export { LogRepository, type StoredEntry } from './log.repository.js';
export { RetentionRepository } from './retention.repository.js';
export type { StoredTask, TaskRow, Visibility } from './task-row.js';
export { TaskEntity } from './task.entity.js';
export { type TaskCursor, type TaskFilter, TaskRepository } from './task.repository.js';
export type { Append, AuditRow, Lease, NewEntry, NewPushConfig, Opening, TaskWrite } from './writes.js';
export {
  type AwaitedChild,
  type ExternalWait,
  OPEN_WAIT,
  WaitRepository,
  type WaitResolution,
} from './wait.repository.js';
