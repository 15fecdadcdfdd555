import { Body, Get, Post, Query } from '@nestjs/common';
import {
  type Page,
  pageSchema,
  type Resent,
  resentSchema,
  type UndeliveredWebhook,
  undeliveredWebhookSchema,
} from '#api';
import { AuditLog } from '#audit';
import { type Caller, CurrentCaller, RequireAnyScope, TracedCaller } from '#auth';
import { Database, UndeliveredRepository } from '#persistence';
import { ApiController, Operation } from '../api/operation.js';
import { pageOf } from '../api/page.js';
import { tenantFor } from '../identity/tenancy.js';
import { type Resend, resendSchema, undeliveredQuery, type UndeliveredQuery } from './webhooks.schemas.js';

@ApiController('Webhooks', 'webhooks')
@RequireAnyScope('admin', 'operator')
export class WebhooksController {
  constructor(
    private readonly database: Database,
    private readonly undelivered: UndeliveredRepository,
    private readonly audit: AuditLog,
  ) {}

  @Get('undelivered')
  @Operation({
    summary: 'List undelivered webhooks',
    description: 'The webhooks of every app whose events were given up after `PUSH_MAX_ATTEMPTS`, newest task first.',
    response: pageSchema(undeliveredWebhookSchema),
  })
  async list(
    @CurrentCaller() caller: Caller,
    @Query({ schema: undeliveredQuery }) { tenant, limit, cursor }: UndeliveredQuery,
  ): Promise<Page<UndeliveredWebhook>> {
    const rows = await this.database.readFor(caller, () =>
      this.undelivered.list(tenantFor(caller, tenant), limit + 1, cursor),
    );
    const views = rows.map((row) => ({ ...row, givenUpAt: row.givenUpAt.toISOString() }));
    return pageOf(views, limit, ({ taskId, id }) => taskId + id);
  }

  @Post('resend')
  @Operation({
    summary: 'Send undelivered events again',
    description: "Each undelivered webhook, or only one task's, goes on from the first event that it missed.",
    response: resentSchema,
  })
  resend(
    @TracedCaller() caller: Caller,
    @Body({ schema: resendSchema }) { taskId, tenant: asked }: Resend,
  ): Promise<Resent> {
    const only = tenantFor(caller, asked);
    return this.database.dataSource.transaction(async (manager) => {
      let webhooks = 0;
      for (const { tenant, count } of await this.undelivered.resend(only, taskId, manager)) {
        await this.audit.record({ action: 'webhook.resent', caller, tenant, detail: { count, taskId } }, manager);
        webhooks += count;
      }
      return { webhooks };
    });
  }
}
