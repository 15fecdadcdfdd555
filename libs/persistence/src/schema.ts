import { AuditLogEntity } from './audit/audit-log.entity.js';
import { CreateAuditLogs1798848000001 } from './audit/create-audit-logs.migration.js';
import { IndexAuditFilters1798934400920 } from './audit/index-audit-filters.migration.js';
import { TaskEntity } from './commit/task.entity.js';
import { CreateFiles1798934400500 } from './files/create-files.migration.js';
import { CreateIdentity1798848000010 } from './identity/create-identity.migration.js';
import { CreateTombstones1798934400100 } from './identity/create-tombstones.migration.js';
import { ClientEntity, EnrolmentEntity, SigningKeyEntity } from './identity/entities.js';
import { CreateRunIndex1798934400900 } from './operations/create-run-index.migration.js';
import { CreateTaskOverview1798848000042 } from './operations/create-task-overview.migration.js';
import { HideFailureText1798934400200 } from './operations/hide-failure-text.migration.js';
import { IndexTasks1798848000041 } from './operations/index-tasks.migration.js';
import { CreatePushConfigs1798848000002 } from './push/create-push-configs.migration.js';
import { KeepUndelivered1798934400400 } from './push/keep-undelivered.migration.js';
import { AddExamples1798934400850 } from './registry/add-examples.migration.js';
import { AgentEntity, InstanceEntity } from './registry/agent.entity.js';
import { CreateRegistry1798848000030 } from './registry/create-registry.migration.js';
import { CreateSchedules1798934400020 } from './schedules/create-schedules.migration.js';
import { CreateCommitWrites1798848000004 } from './tasks/commit-writes.migration.js';
import { CreatePermits1798934400301 } from './tasks/create-permits.migration.js';
import { CreatePresences1798935000100 } from './tasks/create-presences.migration.js';
import { CreateTasks1798848000000 } from './tasks/create-tasks.migration.js';
import { CreateWaits1798934400010 } from './tasks/create-waits.migration.js';
import { InheritEntries1798934400001 } from './tasks/inherit-entries.migration.js';
import { LinkTasks1798934400000 } from './tasks/link-tasks.migration.js';
import { ShareQueue1798934400300 } from './tasks/share-queue.migration.js';
import { CreateUsage1798934400700 } from './usage/create-usage.migration.js';
import { CreateWorkflows1798848000040 } from './workflows/create-workflows.migration.js';
import { WorkflowEntity } from './workflows/workflow.entity.js';

export const entities = [
  TaskEntity,
  AuditLogEntity,
  ClientEntity,
  EnrolmentEntity,
  SigningKeyEntity,
  AgentEntity,
  InstanceEntity,
  WorkflowEntity,
];

/** TypeORM orders these by the timestamp that ends each name. */
export const migrations = [
  CreateTasks1798848000000,
  CreateCommitWrites1798848000004,
  LinkTasks1798934400000,
  InheritEntries1798934400001,
  CreateWaits1798934400010,
  ShareQueue1798934400300,
  CreatePermits1798934400301,
  CreatePresences1798935000100,
  CreateFiles1798934400500,
  CreateAuditLogs1798848000001,
  IndexAuditFilters1798934400920,
  CreatePushConfigs1798848000002,
  KeepUndelivered1798934400400,
  CreateIdentity1798848000010,
  CreateTombstones1798934400100,
  CreateRegistry1798848000030,
  AddExamples1798934400850,
  CreateWorkflows1798848000040,
  CreateSchedules1798934400020,
  IndexTasks1798848000041,
  CreateTaskOverview1798848000042,
  HideFailureText1798934400200,
  CreateRunIndex1798934400900,
  CreateUsage1798934400700,
];
