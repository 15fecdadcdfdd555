export { AuditLogEntity } from './audit/audit-log.entity.js';
export { type AuditFilter, AuditRepository } from './audit/audit.repository.js';
export { type ChainStart, MARK_BYTES, type Seal, type SealHead, SealRepository } from './audit/seal.repository.js';
export { CommitInDoubt } from './commit/group-commit.js';
export type { StoredTask, TaskRow, Visibility } from './commit/task-row.js';
export { TaskEntity } from './commit/task.entity.js';
export type { Append, AuditRow, Lease, NewEntry, NewPushConfig, Opening, TaskWrite } from './commit/writes.js';
export { Database } from './database/database.js';
export { migrate } from './database/migrate.js';
export { connectionStrings, poolConfig } from './database/pool-config.js';
export { CHUNK_BYTES, FileChunkRepository } from './files/file-chunk.repository.js';
export { FileSweepRepository } from './files/file-sweep.repository.js';
export { fileIdIn, type FileOwner } from './files/file-uses.js';
export { type FileContent, FileRepository, type FileRow } from './files/file.repository.js';
export { commitWithFiles } from './files/inline-files.js';
export { ClientRepository } from './identity/client.repository.js';
export { EnrolmentRepository } from './identity/enrolment.repository.js';
export { type Certificate, ClientEntity, EnrolmentEntity, SigningKeyEntity } from './identity/entities.js';
export { type ErasedUser, eraseWithUser, ErasureRepository } from './identity/erasure.repository.js';
export { SigningKeyRepository } from './identity/signing-key.repository.js';
export { TombstoneRepository } from './identity/tombstone.repository.js';
export { TrustRepository, type TrustRows } from './identity/trust.repository.js';
export { BacklogRepository } from './operations/backlog.repository.js';
export { ConversationRepository } from './operations/conversation.repository.js';
export { type ChangedRun, type IndexedRun, RunIndexRepository } from './operations/run-index.repository.js';
export { type FoundTask, type TaskSearch, TaskSearchRepository } from './operations/task-search.repository.js';
export { PeriodicJob } from './periodic-job.js';
export { type PushClaim, PushRepository } from './push/push.repository.js';
export { UndeliveredRepository } from './push/undelivered.repository.js';
export { TaskReads } from './reads/task-reads.js';
export { Refreshed } from './refreshed.js';
export { AgentEntity, InstanceEntity, SHARED } from './registry/agent.entity.js';
export type { AgentKey, NewInstance, RegisteredAgent, RegistryEdit } from './registry/registry-edit.js';
export { RegistryRepository, type RegistrySnapshot } from './registry/registry.repository.js';
export {
  type DueSchedule,
  type FiringRow,
  ScheduleRepository,
  type ScheduleRow,
} from './schedules/schedule.repository.js';
export { migrations } from './schema.js';
export { ApprovalRepository, type ApprovalRow } from './tasks/approval.repository.js';
export { type LeasedTask, LeaseRepository } from './tasks/lease.repository.js';
export { LogRepository, type StoredEntry, type TaskEntry } from './tasks/log.repository.js';
export { PermitRepository } from './tasks/permit.repository.js';
export { type Absent, PresenceRepository } from './tasks/presence.repository.js';
export { type Claimed, type ClaimFilter, type DueTasks, QueueRepository } from './tasks/queue.repository.js';
export { replicaRenewal } from './tasks/replica-renewal.js';
export { RetentionRepository } from './tasks/retention.repository.js';
export { ANY_GROUP_SIZE, type DeadReplica, TakeoverRepository } from './tasks/takeover.repository.js';
export { type TaskCursor, type TaskFilter, TaskRepository } from './tasks/task.repository.js';
export { type AwaitedChild, type ExternalWait, WaitRepository, type WaitResolution } from './tasks/wait.repository.js';
export { DatabaseUnavailable, isUnavailable, throughOutage } from './unavailable.js';
export { BudgetRepository, type BudgetRow } from './usage/budget.repository.js';
export { type Payer, type Reservation, SpendingRepository } from './usage/spending.repository.js';
export { UsageRepository } from './usage/usage.repository.js';
export { WorkflowEntity } from './workflows/workflow.entity.js';
export { WorkflowRepository } from './workflows/workflow.repository.js';
