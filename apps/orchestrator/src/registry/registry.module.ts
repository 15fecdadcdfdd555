import { Module } from '@nestjs/common';
import { AgentSearch } from './agent-search.js';
import { AgentsController } from './agents.controller.js';
import { AgentsService } from './agents.service.js';
import { CardReader } from './cards/card-reader.js';
import { ReplicaCards } from './cards/replica-cards.js';
import { ConsulWatcher } from './consul-watcher.js';
import { HealthChecks } from './health-checks.js';
import { ReplicasController } from './replicas.controller.js';
import { ReplicasService } from './replicas.service.js';

/** The side of the registry that writes. Every app reads it through its `Directory`. */
@Module({
  controllers: [AgentsController, ReplicasController],
  providers: [AgentSearch, AgentsService, ReplicasService, CardReader, ReplicaCards, HealthChecks, ConsulWatcher],
  exports: [AgentSearch],
})
export class RegistryModule {}
