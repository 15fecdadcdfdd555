import { Module } from '@nestjs/common';
import { ApprovalRepository } from '#persistence';
import { ApprovalWebhook } from './approval-webhook.js';
import { ApprovalsController } from './approvals.controller.js';
import { ApprovalsService } from './approvals.service.js';

@Module({ controllers: [ApprovalsController], providers: [ApprovalRepository, ApprovalsService, ApprovalWebhook] })
export class ApprovalsModule {}
