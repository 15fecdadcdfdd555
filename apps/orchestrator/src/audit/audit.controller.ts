import { Readable } from 'node:stream';
import { Body, Get, Post, Query, Res } from '@nestjs/common';
import { ApiProduces } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { type AuditEntry, auditEntrySchema, type Page, pageSchema, type Verification, verificationSchema } from '#api';
import { ChainVerifier } from '#audit';
import { type Caller, CurrentCaller, RequireAnyScope, RequireScopes, TracedCaller } from '#auth';
import { ApiController, Operation } from '../api/operation.js';
import {
  type AuditQuery,
  auditQuerySchema,
  type ExportQuery,
  exportQuerySchema,
  type VerifyRequest,
  verifyRequestSchema,
} from './audit.schemas.js';
import { AuditService } from './audit.service.js';
import { EXPORT_FORMATS } from './export-formats.js';

@ApiController('Audit', 'audit')
export class AuditController {
  constructor(
    private readonly audit: AuditService,
    private readonly chain: ChainVerifier,
  ) {}

  @Get()
  @RequireAnyScope('audit:read', 'admin', 'operator')
  @Operation({
    summary: 'Read the audit log',
    description: "Across all apps: the tenant's rows, or for an operator everyone's.",
    response: pageSchema(auditEntrySchema),
  })
  list(
    @CurrentCaller() caller: Caller,
    @Query({ schema: auditQuerySchema }) query: AuditQuery,
  ): Promise<Page<AuditEntry>> {
    return this.audit.list(caller, query);
  }

  @Get('export')
  @RequireAnyScope('audit:read', 'admin', 'operator')
  @ApiProduces('application/jsonl', 'text/csv')
  @Operation({ summary: 'Export the audit log', description: 'Every matching row, streamed as JSON Lines or CSV.' })
  async export(
    @TracedCaller() caller: Caller,
    @Query({ schema: exportQuerySchema }) query: ExportQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const text = await this.audit.export(caller, query);
    reply.type(EXPORT_FORMATS[query.format].mediaType);
    reply.header('content-disposition', `attachment; filename="audit.${query.format}"`);
    await reply.send(Readable.from(text, { objectMode: false }));
  }

  @Post('verify')
  @RequireScopes('operator')
  @Operation({
    summary: 'Verify the audit chain',
    description: 'Checks every sealed row, and names those that were edited, removed or inserted.',
    response: verificationSchema,
  })
  verify(@Body({ schema: verifyRequestSchema }) { heads }: VerifyRequest): Promise<Verification> {
    return this.chain.verify(heads);
  }
}
