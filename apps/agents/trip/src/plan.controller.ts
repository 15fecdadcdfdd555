import { Body, Controller, HttpCode, Post, Req, StandardSchemaValidationPipe, UsePipes } from '@nestjs/common';
import { ApiDefaultResponse, ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { LocalAgents, RequireScopes } from 'rookery';
import { Outing, Plan } from './outing.js';

const EXAMPLE = { date: 'tomorrow', activity: 'hiking', location: 'Beijing' };

@Controller()
export class PlanController {
  constructor(private readonly agents: LocalAgents) {}

  @Post('plan')
  @HttpCode(200)
  @RequireScopes('a2a')
  @UsePipes(StandardSchemaValidationPipe)
  @ApiOperation({
    summary: 'Advise on an outing, given the weather',
    description: 'Runs the skill `plan_trip` as a task, and gives its data.',
  })
  @ApiOkResponse({ standardSchema: Plan })
  @ApiDefaultResponse({ description: 'Why there is no advice.' })
  async plan(
    @Req() request: FastifyRequest,
    @Body({ schema: Outing.meta({ example: EXAMPLE }) }) input: Outing,
  ): Promise<Plan> {
    return (await this.agents.run<Plan>(request, { agent: 'trip', skill: 'plan_trip', input })).data;
  }
}
