import { Module } from '@nestjs/common';
import { PushRepository } from '#persistence';
import { AgentAddresses } from '../cards/agent-addresses.js';
import { AgentCards } from '../cards/agent-cards.js';
import { Notifications } from '../push/notifications.js';
import { PushConfigs } from '../push/push-configs.js';
import { PushDelivery } from '../push/push-delivery.js';
import { PushScheduler } from '../push/push-scheduler.js';
import { GrpcController } from './grpc/grpc.controller.js';
import { AgentFilesController } from './http/agent-files.controller.js';
import { AgentsController } from './http/agents.controller.js';
import { CallbacksController } from './http/callbacks.controller.js';
import { CardsController } from './http/cards.controller.js';
import { ServerSetup } from './http/server-setup.js';
import { Operations } from './operations.js';

/** The hosted agents' public side: cards, the three bindings, and webhooks. */
@Module({
  // Express tries routes in order, and a card's path is also below an agent's.
  controllers: [CardsController, CallbacksController, AgentFilesController, AgentsController, GrpcController],
  providers: [
    AgentAddresses,
    AgentCards,
    Operations,
    ServerSetup,
    Notifications,
    PushConfigs,
    PushDelivery,
    PushScheduler,
    PushRepository,
  ],
  exports: [AgentAddresses, AgentCards],
})
export class BindingsModule {}
