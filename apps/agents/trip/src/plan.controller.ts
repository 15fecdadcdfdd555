import { Body, Controller, HttpCode, Post, Req, StandardSchemaValidationPipe, UsePipes } from '@nestjs/common';
import { ApiOkResponse, ApiOperation } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { LocalAgents, RequireScopes } from 'rookery';
import { Outing, Plan } from './outing.js';

@Controller()
export class PlanController {
  constructor(private readonly agents: LocalAgents) {}

  @Post('plan')
  @HttpCode(200)
  @RequireScopes('a2a')
  @UsePipes(StandardSchemaValidationPipe)
  @ApiOperation({ summary: 'Advise on an outing, given the weather' })
  @ApiOkResponse({ standardSchema: Plan })
  async plan(@Req() request: FastifyRequest, @Body({ schema: Outing }) input: Outing): Promise<Plan> {
    return (await this.agents.run<Plan>(request, { agent: 'trip', skill: 'plan_trip', input })).data;
  }
}
