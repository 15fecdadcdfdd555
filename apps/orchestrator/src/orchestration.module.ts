import { Module } from '@nestjs/common';
import {
  ConversationRepository,
  RunIndexRepository,
  TaskSearchRepository,
  UndeliveredRepository,
  WorkflowRepository,
} from '#persistence';
import { Executor } from './executor/executor.js';
import { EarlierRuns } from './planning/earlier-runs.js';
import { Planner } from './planning/planner.js';
import { Rejections } from './planning/rejections.js';
import { RequestRouter } from './planning/request-router.js';
import { RoutableSkills } from './planning/routable-skills.js';
import { HistoryController } from './runs/history.controller.js';
import { HistoryService } from './runs/history.service.js';
import { RunIndexer } from './runs/run-indexer.js';
import { RunsController } from './runs/runs.controller.js';
import { RunsService } from './runs/runs.service.js';
import { TasksController } from './tasks/tasks.controller.js';
import { TasksService } from './tasks/tasks.service.js';
import { UndoController } from './tasks/undo.controller.js';
import { WebhooksController } from './webhooks/webhooks.controller.js';
import { WorkflowsController } from './workflows-api/workflows.controller.js';
import { WorkflowsService } from './workflows-api/workflows.service.js';
import { WorkflowCatalog } from './workflows/workflow-catalog.js';

/** What the orchestrator agent works with, and the REST API onto its runs, workflows and the network's tasks. */
@Module({
  controllers: [
    RunsController,
    HistoryController,
    WorkflowsController,
    TasksController,
    UndoController,
    WebhooksController,
  ],
  providers: [
    EarlierRuns,
    Executor,
    RoutableSkills,
    Planner,
    Rejections,
    RequestRouter,
    RunsService,
    HistoryService,
    ConversationRepository,
    RunIndexer,
    RunIndexRepository,
    TasksService,
    TaskSearchRepository,
    UndeliveredRepository,
    WorkflowCatalog,
    WorkflowRepository,
    WorkflowsService,
  ],
  exports: [EarlierRuns, Executor, RoutableSkills, Planner, RunsService, WorkflowCatalog],
})
export class OrchestrationModule {}
