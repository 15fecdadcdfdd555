import { Get, Query } from '@nestjs/common';
import { type UsageReport, usageSchema } from '#api';
import { type Caller, CurrentCaller, RequireAnyScope } from '#auth';
import { ApiController, Operation } from '../api/operation.js';
import { tenantFor } from '../identity/tenancy.js';
import { usageQuery, type UsageQuery } from './usage.schemas.js';
import { UsageService } from './usage.service.js';

@ApiController('Usage', 'usage')
@RequireAnyScope('admin', 'operator')
export class UsageController {
  constructor(private readonly usage: UsageService) {}

  @Get()
  @Operation({
    summary: 'See what models have used',
    description: "A tenant's tokens and cost, in all and by group.",
    response: usageSchema,
  })
  report(@CurrentCaller() caller: Caller, @Query({ schema: usageQuery }) query: UsageQuery): Promise<UsageReport> {
    return this.usage.report(tenantFor(caller, query.tenant) ?? caller.tenant, query);
  }
}
