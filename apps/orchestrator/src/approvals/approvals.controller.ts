import { Body, Get, Param, Post, Query } from '@nestjs/common';
import {
  type Approval,
  approvalSchema,
  type DecidedApproval,
  decidedApprovalSchema,
  type Page,
  pageSchema,
} from '#api';
import { type Caller, CurrentCaller, RequireScopes } from '#auth';
import { ApiController, Operation } from '../api/operation.js';
import { approvalId, approvalsQuery, type ApprovalsQuery, type Decision, decisionSchema } from './approvals.schemas.js';
import { ApprovalsService } from './approvals.service.js';

/** Each approval names its own scope, and an approver needs no other. */
@ApiController('Approvals', 'approvals')
@RequireScopes()
export class ApprovalsController {
  constructor(private readonly approvals: ApprovalsService) {}

  @Get()
  @Operation({
    summary: 'List approvals',
    description: "Those that you may decide, oldest first: other people's, in your tenant, whose scope you hold.",
    response: pageSchema(approvalSchema),
  })
  list(
    @CurrentCaller() caller: Caller,
    @Query({ schema: approvalsQuery }) query: ApprovalsQuery,
  ): Promise<Page<Approval>> {
    return this.approvals.list(caller, query);
  }

  @Post(':id')
  @Operation({
    summary: 'Decide an approval',
    description: 'The first decision stands. Another gives 409, unless it is your own sent again.',
    response: decidedApprovalSchema,
  })
  decide(
    @CurrentCaller() caller: Caller,
    @Param('id', { schema: approvalId }) id: string,
    @Body({ schema: decisionSchema }) decision: Decision,
  ): Promise<DecidedApproval> {
    return this.approvals.decide(caller, id, decision);
  }
}
