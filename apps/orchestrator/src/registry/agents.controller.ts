import { Body, Delete, Get, Param, Patch, Post, Query } from '@nestjs/common';
import { type Agent, agentSchema, type Page, pageSchema } from '#api';
import { appName, type Caller, CurrentCaller, RequireAnyScope, TracedCaller } from '#auth';
import { bundle } from '#local';
import { ApiController, Operation } from '../api/operation.js';
import { AgentSearch } from './agent-search.js';
import {
  type AgentChanges,
  agentChangesSchema,
  type AgentQuery,
  agentQuerySchema,
  type InstanceQuery,
  instanceQuerySchema,
  type NewAgent,
  type NewAgentInstance,
  newAgentSchema,
  newInstanceSchema,
} from './agents.schemas.js';
import { AgentsService } from './agents.service.js';

const NAME = {
  schema: appName
    .describe("The agent's name, as `GET /api/v1/agents` lists it.")
    .meta({ example: bundle.examples.agent }),
};

const FOREIGN_NAME = { schema: NAME.schema.meta({ example: 'foreign' }) };

@ApiController('Agents', 'agents')
export class AgentsController {
  constructor(
    private readonly search: AgentSearch,
    private readonly agents: AgentsService,
  ) {}

  @Get()
  @RequireAnyScope('a2a', 'admin', 'operator')
  @Operation({
    summary: 'List and search the agents',
    description: "The shared agents, and the tenant's own.",
    response: pageSchema(agentSchema),
  })
  list(@CurrentCaller() caller: Caller, @Query({ schema: agentQuerySchema }) query: AgentQuery): Promise<Page<Agent>> {
    return this.search.list(caller, query);
  }

  @Get(':name')
  @RequireAnyScope('a2a', 'admin', 'operator')
  @Operation({
    summary: 'Read one agent',
    description: 'Its skills, its instances and their health.',
    response: agentSchema,
  })
  get(@CurrentCaller() caller: Caller, @Param('name', NAME) name: string): Promise<Agent> {
    return this.search.get(caller, name);
  }

  @Post()
  @RequireAnyScope('admin', 'operator')
  @Operation({
    summary: 'Register any A2A 1.0 or 0.3 agent',
    description:
      "Reads the agent's card, so the agent must be running; the example is examples/python/agent.py. " +
      "An operator's agent is shared by all tenants. " +
      "An admin's is seen by that tenant alone, and must be at a public address.",
    status: 201,
    response: agentSchema,
  })
  register(@TracedCaller() caller: Caller, @Body({ schema: newAgentSchema }) request: NewAgent): Promise<Agent> {
    return this.agents.register(caller, request);
  }

  @Patch(':name')
  @RequireAnyScope('admin', 'operator')
  @Operation({
    summary: 'Disable, enable or change an agent',
    description: 'A shared agent needs `operator`.',
    response: agentSchema,
  })
  update(
    @TracedCaller() caller: Caller,
    @Param('name', NAME) name: string,
    @Body({ schema: agentChangesSchema }) changes: AgentChanges,
  ): Promise<Agent> {
    return this.agents.update(caller, name, changes);
  }

  @Delete(':name')
  @RequireAnyScope('admin', 'operator')
  @Operation({
    summary: 'Delete an agent',
    description: "An enrolled app's agent can be deleted once it is down.",
    status: 204,
  })
  remove(@TracedCaller() caller: Caller, @Param('name', FOREIGN_NAME) name: string): Promise<void> {
    return this.agents.remove(caller, name);
  }

  @Post(':name/instances')
  @RequireAnyScope('admin', 'operator')
  @Operation({
    summary: 'Add an instance or a version to a foreign agent',
    description:
      'It has its own card and credentials, and replaces an instance with the same card URL. The example is a second copy of the agent.',
    status: 201,
    response: agentSchema,
  })
  addInstance(
    @TracedCaller() caller: Caller,
    @Param('name', FOREIGN_NAME) name: string,
    @Body({ schema: newInstanceSchema }) request: NewAgentInstance,
  ): Promise<Agent> {
    return this.agents.addInstance(caller, name, request);
  }

  @Delete(':name/instances')
  @RequireAnyScope('admin', 'operator')
  @Operation({
    summary: 'Remove an instance of a foreign agent',
    description: 'Its credentials are deleted with it. The last instance goes with the agent.',
    status: 204,
  })
  removeInstance(
    @TracedCaller() caller: Caller,
    @Param('name', FOREIGN_NAME) name: string,
    @Query({ schema: instanceQuerySchema }) { cardUrl }: InstanceQuery,
  ): Promise<void> {
    return this.agents.removeInstance(caller, name, cardUrl);
  }
}
