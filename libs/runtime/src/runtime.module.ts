import { Global, Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import {
  LeaseRepository,
  LogRepository,
  PermitRepository,
  PresenceRepository,
  QueueRepository,
  RetentionRepository,
  TakeoverRepository,
  TaskReads,
  TaskRepository,
  WaitRepository,
} from '#persistence';
import { AgentCatalog } from './agents/agent-catalog.js';
import { Delegator } from './delegation/delegator.js';
import { Orphans } from './delegation/orphans.js';
import { Feed } from './log/feed.js';
import { LogReader } from './log/log-reader.js';
import { RuntimeEvents } from './log/runtime-events.js';
import { TaskLog } from './log/task-log.js';
import { TaskQueries } from './queries/task-queries.js';
import { Retries } from './retry/retries.js';
import { Claims } from './scheduling/claims.js';
import { Cleanup } from './scheduling/cleanup.js';
import { Executor } from './scheduling/executor.js';
import { Leases } from './scheduling/leases.js';
import { Queues } from './scheduling/queues.js';
import { Retention } from './scheduling/retention.js';
import { Scheduler } from './scheduling/scheduler.js';
import { Takeovers } from './scheduling/takeovers.js';
import { TaskMemory } from './scheduling/task-memory.js';
import { Timers } from './scheduling/timers.js';
import { UncaughtErrors } from './scheduling/uncaught-errors.js';
import { Watchdog } from './scheduling/watchdog.js';
import { KeyLimits } from './skills/key-limits.js';
import { FileServices } from './skills/skill-files.js';
import { SkillRunner } from './skills/skill-runner.js';
import { SkillServices } from './skills/skill-services.js';
import { Callbacks } from './tasks/callbacks.js';
import { Cancellations } from './tasks/cancellations.js';
import { Intake } from './tasks/intake.js';
import { Interventions } from './tasks/interventions.js';
import { SendPacer } from './tasks/send-pacer.js';
import { TaskService } from './tasks/task.service.js';

const exported = [
  AgentCatalog,
  Callbacks,
  Delegator,
  LeaseRepository,
  WaitRepository,
  Feed,
  Interventions,
  TaskLog,
  LogReader,
  Leases,
  LogRepository,
  Queues,
  RuntimeEvents,
  Scheduler,
  TaskMemory,
  TaskRepository,
  TaskService,
];

const scheduling = [
  KeyLimits,
  PermitRepository,
  UncaughtErrors,
  Watchdog,
  Claims,
  Executor,
  QueueRepository,
  PresenceRepository,
  TakeoverRepository,
  Takeovers,
  Timers,
];

/** Accepts, stores and runs tasks. The app around it provides `PeerConnector`, `CallbackAddresses`, `FileAddresses`, `SkillMatcher`, `ModelAccounts` and `FieldExtractor`. */
@Global()
@Module({
  imports: [DiscoveryModule],
  providers: [
    ...exported,
    FileServices,
    ...scheduling,
    Cancellations,
    Intake,
    Cleanup,
    Orphans,
    Retention,
    RetentionRepository,
    Retries,
    SendPacer,
    TaskReads,
    SkillRunner,
    SkillServices,
    TaskQueries,
  ],
  exports: exported,
})
export class RuntimeModule {}
